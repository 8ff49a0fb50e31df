"""Finding the columns and the rows that a mapping speaks of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches

from benchmark.core.errors import UserError
from benchmark.core.tables.header import JOINED, column_key
from benchmark.core.tables.mapping import PLACES, TableMapping
from benchmark.core.tables.names import name_key
from benchmark.core.tables.reading import UNUSED
from benchmark.core.tables.sheets import Sheet
from benchmark.core.wording import listed, quoted

_POSITIONS = re.compile(r"#?(\d{1,4})(?:-#?(\d{1,4}))?")
_NUMBERED = re.compile(r" #\d+$")
_FIELD = re.compile(r"\{(\w*)\}")
_LONGEST_SPLIT = 400


def headers_meant(given: str, sheet: Sheet) -> list[str]:
    """By a header as it stands, then whatever its capitals and spacing, then by position."""
    if given in sheet.columns or given in PLACES:
        return [given]
    for key in (name_key, column_key):
        alike = [
            each
            for each in sheet.columns
            if key(given) and key(given) in (key(each), key(_NUMBERED.sub("", each)))
        ]
        if alike:
            return alike if len({_NUMBERED.sub("", each) for each in alike}) == 1 else []
    is_a_position = given.startswith("#") or not any(map(str.isdigit, sheet.columns))
    if is_a_position and (places := _POSITIONS.fullmatch(given)):
        return list(sheet.columns)[max(int(places[1]) - 1, 0) : int(places[2] or places[1])]
    return []


def chosen_roles(
    sheets: Sequence[Sheet], mapping: TableMapping, offered: Collection[str]
) -> list[dict[str, str]]:
    """For each sheet, the roles that the mapping gives, by its own headers."""
    chosen: list[dict[str, str]] = [{} for _ in sheets]
    for given, role in sorted(
        mapping.roles.items(), key=lambda each: each[0] not in mapping.inherited
    ):
        if role not in offered and role != UNUSED:
            raise UserError(
                f"{role!r} is not a role here. The roles are {', '.join(offered)}.", field="roles"
            )
        meant = [headers_meant(given, sheet) for sheet in sheets]
        if not any(meant) and given not in mapping.inherited:
            raise _no_such_column(given, sheets, "roles")
        for own, headers in zip(chosen, meant, strict=True):
            own |= {
                header: role for header in headers if header == given or header not in mapping.roles
            }
    return chosen


def _no_such_column(given: str, sheets: Sequence[Sheet], field: str) -> UserError:
    files = listed(list(dict.fromkeys(sheet.file for sheet in sheets)), 3)
    found = quoted(list(dict.fromkeys(header for sheet in sheets for header in sheet.columns)))
    return UserError(f"{files} has no column {given!r}. Its columns are {found}.", field=field)


def conditions_of(mapping: TableMapping) -> dict[tuple[str, bool], list[str]]:
    """The values, by column and by whether rows must have one of them or none."""
    conditions = defaultdict(list)
    for condition in mapping.where:
        column, _, value = condition.partition("=")
        conditions[column.removesuffix("!").strip(), not column.endswith("!")].append(value.strip())
    return conditions


def with_chosen_rows(sheets: Sequence[Sheet], mapping: TableMapping) -> list[Sheet]:
    """A sheet that lacks a condition's column keeps all its rows."""
    chosen = list(sheets)
    for (column, must_have), values in conditions_of(mapping).items():
        meant, keys = (
            [headers_meant(column, sheet)[:1] for sheet in chosen],
            set(map(name_key, values)),
        )
        if not any(meant):
            raise _no_such_column(column, sheets, "where")
        held = {
            name_key(text[:200]): text
            for sheet, own in zip(chosen, meant, strict=True)
            for header in own
            for text in sheet.column(header).texts
        }
        for key in sorted(each for each in keys - held.keys() if each.isalpha()):
            for near in get_close_matches(key, list(held)[:1000], n=1, cutoff=0.9):
                problem = f"No {column!r} is {key!r}. Did you mean {held[near]!r}?"
                raise UserError(problem, field="where")
        reason = f"whose {column!r} is {'not ' * must_have}{' or '.join(map(repr, values))}"
        for at, header in ((at, each) for at, own in enumerate(meant) for each in own):
            cells = chosen[at].column(header).rewritten(name_key)
            chosen[at] = chosen[at].without(((cell in keys) != must_have for cell in cells), reason)
        if not any(sheet.numbers for sheet in chosen):
            raise UserError(f"No row is left without those {reason}.", field="where")
    return chosen


def split_headers(headers: Sequence[str], pattern: str) -> dict[str, dict[str, str]]:
    """The names in each header that fits a pattern such as `{question}_{rater}`.

    Where the sign between two names recurs, the cut is the one that gives the fewest names.
    """
    fields, signs = _FIELD.findall(pattern), _FIELD.split(pattern)[::2]

    def cuts(parts: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
        written = (re.escape(sign) + part for sign, part in zip(signs, [*parts, ""], strict=True))
        form = re.compile("".join(written), re.IGNORECASE | re.DOTALL)
        for header in headers:
            rows = header.split(JOINED)
            if 1 < len(rows) == len(fields) and not (signs[0] or signs[-1]):
                yield header, rows
            elif found := form.fullmatch(header[: 5000 if len(fields) < 3 else _LONGEST_SPLIT]):
                yield header, found.groups()

    ways = [[part] * len(fields) for part in ("(.+?)", "(.+)")]
    if len(fields) == 2 and len(signs[1]) == 1:  # as in coder_a_factual_accuracy
        word = f"[^{re.escape(signs[1])}]+"
        of_two_words = f"({word}{re.escape(signs[1])}{word})"
        ways += [[of_two_words, "(.+)"], ["(.+)", of_two_words]]
    best = min((dict(cuts(parts)) for parts in ways), key=waste_of)
    return {
        header: {
            field: name.strip()
            for field, name in zip(fields, names, strict=True)
            if field.strip("_")
        }
        for header, names in best.items()
    }


def waste_of(cut: Mapping[str, Sequence[str]]) -> tuple[int, ...]:
    """Least for the cut that takes in most headers, has fewest names, and strands no letter."""
    sides = [set(names) for names in zip(*cut.values(), strict=True)]
    return (
        -len(cut),
        sum(map(len, sides)),
        sum(len(name) == 1 and name.isalpha() for side in sides for name in side),
    )


def check_pattern(pattern: str, known: Collection[str]) -> None:
    fields = _FIELD.findall(pattern)
    if not 0 < len(fields) <= 4 or any(each.strip("_") and each not in known for each in fields):
        names = ", ".join(f"{{{each}}}" for each in known)
        raise UserError(
            f"The pattern {pattern!r} needs one to four of {names}, or {{_}} for a part to "
            "pass over.",
            field="pattern",
        )
