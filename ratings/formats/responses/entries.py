"""The responses of a table, each with its name and its case."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from benchmark.core.errors import UserError
from benchmark.core.material import TEXT, Checklist, Part, Section, transcript
from benchmark.core.progress import in_step
from benchmark.core.tables.header import column_key
from benchmark.core.tables.names import is_a_counted_name, name_key
from benchmark.core.tables.sheets import Row
from ratings.formats.responses.chats import chat_parts
from ratings.formats.responses.checklists import read_checklist
from ratings.formats.responses.files import ResponseFile
from ratings.formats.responses.images import TableImages, image_addresses
from ratings.formats.responses.layout import Layout

MAX_NAME = 200
_IDS = ("cluster", "key", "pair")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class ResponseRow:
    """Responses of one `case` and the same `sections` can be paired."""

    row: int
    key: str
    case: str
    cluster: str
    domain: str
    system: str
    family: str
    sections: tuple[Section, ...]
    text: str
    parts: tuple[Part, ...] = ()
    reference: str = ""
    checklists: tuple[Checklist, ...] = ()
    pair: str = ""
    """Alike for two responses that the table gives as a pair."""
    scores: tuple[tuple[str, str], ...] = ()
    """A judge's cell for each question's key."""
    file: str = ""
    former_system: str = ""
    """What the file called a system that was given another name."""

    @property
    def where(self) -> str:
        return f"{self.file}, row {self.row}"

    @property
    def prompt(self) -> tuple[str, ...]:
        """Alike for prompts that differ only in their spaces."""
        return tuple(" ".join(each.text.split()) for each in self.sections)

    def seen_from(self, other: "ResponseRow") -> str:
        return f"row {self.row}" + ("" if self.file == other.file else f" of {self.file}")


def given_entries(file: ResponseFile, layout: Layout) -> list[ResponseRow]:
    rows = in_step("Reading the responses", file.rows())
    return [entry for row in rows for entry in _row_entries(row, layout, file.images)]


def settled(
    entries: Sequence[ResponseRow], *, keep_pairs: bool, meant: Collection[str]
) -> list[ResponseRow]:
    """A row that is repeated exactly counts once. Any other clash of names is refused.

    With `keep_pairs`, a case that the table gives in several pairs keeps those pairs. `meant` are
    names that the mapping has spoken of.
    """
    _refuse_near_twins(entries, meant)
    given = list(_one_copy_of_prompts(list(_with_ids_spelt_one_way(entries))))
    if keep_pairs and (pairs := _given_pairs(_with_linked_rows(given))):
        return list(_named_by_pair(pairs))
    files = {name: place for place, name in enumerate(dict.fromkeys(e.file for e in given))}
    distinct = {replace(e, row=0, pair="", file=""): e for e in reversed(given)}
    in_order = sorted(distinct.values(), key=lambda e: (files[e.file], e.row, e.system))
    named: dict[str, ResponseRow] = {}
    for entry in _with_names(in_order):
        if earlier := named.get(entry.key):
            advice = "give each response an 'item' of its own"
            if earlier.file != entry.file:
                advice = "name the system of each file"
            raise UserError(
                f"{entry.where}: '{entry.key}' is also in {earlier.seen_from(entry)}, with "
                f"other content. Remove one, or {advice}."
            )
        named[entry.key] = entry
    return list(named.values())


def _row_entries(row: Row, layout: Layout, images: TableImages) -> Iterator[ResponseRow]:
    names = {role: _name(row, column, layout) for role, column in layout.single.items()}
    for role in ("item", "cluster"):
        _require(row, layout.single[role], layout)
    try:
        sections = _sections(row, layout, images)
        checklists = tuple(read_checklist(c, row[column_key(c)]) for c in layout.checklists)
        texts = [_readable(row[each.column], images, strict=False) for each in layout.responses]
    except UserError as error:
        raise row.error(str(error)) from None
    if layout.prompts and not sections:
        _require(row, layout.prompts[0], layout)
    if "data:image/" in row[layout.reference]:
        raise row.error("a reference answer can hold only text. Put its image in the case.")
    for each, (text, parts) in zip(layout.responses, texts, strict=True):
        _require(row, each.column, layout)
        _require(row, each.system_column, layout)
        yield ResponseRow(
            row=row.number,
            key=names["item"],
            case="",
            cluster=names["cluster"],
            domain=names["domain"],
            system=_name(row, each.system_column, layout) or each.system,
            family=names["family"] if len(layout.responses) == 1 else "",
            sections=sections,
            text=text,
            parts=parts,
            reference=_plain(row[layout.reference]),
            checklists=checklists,
            pair=f"{row.file}:{row.number}" if len(layout.responses) == 2 else names["pair"],
            scores=tuple((key, row[column]) for key, column in layout.scores.items()),
            file=row.file,
        )


def _title(column: str) -> str:
    """Of `doc.question`, raters see only "Question"."""
    names = [each for each in column.split(".") if not each.isdigit()] or [column]
    return names[-1].replace("_", " ").capitalize()


def _require(row: Row, column: str, layout: Layout) -> None:
    if column and not row[column]:
        raise row.error(
            f"'{layout.headers[column]}' is empty. Fill it in, or leave such rows out.",
            field="where",
            hint=f"Use --where {layout.headers[column] + '!='!r}.",
        )


def _name(row: Row, column: str, layout: Layout) -> str:
    if len(row[column]) > MAX_NAME:
        raise row.error(
            f"'{layout.headers[column]}' should be a name, but has over {MAX_NAME} characters. "
            "Give that column another role."
        )
    return " ".join(row[column].split())


def _sections(row: Row, layout: Layout, images: TableImages) -> tuple[Section, ...]:
    given = filter(row.__getitem__, layout.prompts)
    sections = [Section(_title(each), *_readable(row[each], images)) for each in given]
    addresses = [address for column in layout.images for address in image_addresses(row[column])]
    if parts := tuple(map(images.part, addresses)):
        sections.append(Section("Images" if len(parts) > 1 else "Image", transcript(parts), parts))
    return tuple(sections)


def _readable(
    cell: str, images: TableImages, *, strict: bool = True
) -> tuple[str, tuple[Part, ...]]:
    """A cell's text, and its parts if it is a chat or holds images."""
    parts = chat_parts(cell, images) or images.split(cell, strict=strict)
    parts = [replace(part, text=_plain(part.text)) for part in parts]
    is_one_text = all(part.kind == TEXT and not part.speaker for part in parts)
    return transcript(parts), () if is_one_text else tuple(parts)


def _plain(text: str) -> str:
    return _COLOUR_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def _one_copy_of_prompts(entries: Sequence[ResponseRow]) -> Iterator[ResponseRow]:
    """Prompts that differ only in their spaces are one prompt."""
    first: dict[object, tuple[Section, ...]] = {}
    has_one_file = len({entry.file for entry in entries}) == 1
    for entry in entries:
        # One file's `question` is another's `prompt`.
        titles = [each.title for each in entry.sections] if has_one_file else []
        key = (entry.cluster, *titles, entry.prompt)
        yield replace(entry, sections=first.setdefault(key, entry.sections))


def _refuse_near_twins(entries: Iterable[ResponseRow], meant: Collection[str]) -> None:
    """A slip such as "GPT-4" for "gpt-4" would silently make two systems of one."""
    seen: dict[object, ResponseRow] = {}
    for entry in entries:
        for role in ("system", "domain"):
            name = getattr(entry, role)
            first = seen.setdefault((role, name_key(name.rstrip(". "))), entry)
            earlier = getattr(first, role)
            if earlier != name and name not in meant and earlier not in meant:
                raise _spelt_two_ways(role, entry, first)


def _spelt_two_ways(role: str, entry: ResponseRow, first: ResponseRow) -> UserError:
    noun = "id" if role == "key" else role
    return UserError(
        f"{entry.where}: the {noun} {getattr(entry, role)!r} is {getattr(first, role)!r} in "
        f"{first.seen_from(entry)}. Say that it stands for the other, or for itself.",
        field="values",
        hint="Use --value OLD=NEW.",
    )


def _with_ids_spelt_one_way(entries: Sequence[ResponseRow]) -> Iterator[ResponseRow]:
    """`Case1` is `case1`. Random ids such as `aB` and `Ab` differ, so their prompts decide."""
    seen: dict[object, ResponseRow] = {}
    has_capitals = {role: _are_told_apart_by_capitals(entries, role) for role in _IDS}
    for entry in entries:
        ids = {}
        for role in _IDS:
            name = getattr(entry, role)
            key = name_key(name.rstrip(". "), keep_capitals=has_capitals[role])
            is_counted = is_a_counted_name(key)
            prompt = None if is_counted or not name else entry.prompt
            first = seen.setdefault((role, key, prompt), entry)
            if getattr(first, role) != name:
                if not (is_counted or entry.sections):
                    raise _spelt_two_ways(role, entry, first)
                ids[role] = getattr(first, role)
        yield replace(entry, **ids) if ids else entry


def _are_told_apart_by_capitals(entries: Iterable[ResponseRow], role: str) -> bool:
    """As random ids are, if one system has another response under each of `aB` and `Ab`."""
    seen: dict[object, ResponseRow] = {}
    for entry in entries:
        name = getattr(entry, role)
        if (entry.system or role == "key") and not is_a_counted_name(key := name_key(name)):
            first = seen.setdefault((key, entry.system), entry)
            is_a_further_try = role != "key" and entry.sections and first.sections == entry.sections
            if getattr(first, role) != name and first.text != entry.text and not is_a_further_try:
                return True
    return False


def _with_linked_rows(entries: Sequence[ResponseRow]) -> Sequence[ResponseRow]:
    """Where nothing tells the cases, pairs that share a response are of one case."""
    if any(each.cluster or each.sections or not each.pair for each in entries):
        return entries
    linked: dict[object, object] = {}

    def root(name: object) -> object:
        while (parent := linked.setdefault(name, name)) != name:
            linked[name] = linked[parent]
            name = linked[name]
        return name

    for each in entries:
        linked[root(each.pair)] = root((each.system, each.text))
    numbers = {case: n for n, case in enumerate(dict.fromkeys(root(e.pair) for e in entries), 1)}
    digits = len(str(len(numbers)))
    return [replace(e, cluster=f"case-{numbers[root(e.pair)]:0{digits}d}") for e in entries]


def _given_pairs(entries: Sequence[ResponseRow]) -> list[list[ResponseRow]]:
    """The table's own pairs, once each. None, if each case has just one, which needs no telling."""
    if not all(entry.pair for entry in entries):
        return []
    by_name = defaultdict(list)
    for entry in entries:
        by_name[entry.cluster, entry.pair].append(entry)
    distinct: dict[tuple[object, object], list[ResponseRow]] = {}
    for pair in by_name.values():
        case = (pair[0].cluster, pair[0].sections)
        distinct.setdefault((case, frozenset((e.system, e.text) for e in pair)), pair)
    if len({case for case, _ in distinct}) == len(distinct):
        return []
    for pair in distinct.values():
        if len(pair) != 2 or pair[0].sections != pair[1].sections:
            raise UserError(
                f"{pair[-1].where}: the pair {pair[0].pair!r} needs exactly two "
                "responses, to one prompt."
            )
    return list(distinct.values())


def _named_by_pair(pairs: Sequence[Sequence[ResponseRow]]) -> Iterator[ResponseRow]:
    """A response that is in several pairs is rated in each, so it has a name in each."""
    by_prompt: dict[object, str] = {}
    digits, uses = len(str(len({pair[0].sections for pair in pairs}))), Counter[str]()
    for pair in pairs:
        cluster = pair[0].cluster or by_prompt.setdefault(
            pair[0].sections or pair[0].row, f"case-{len(by_prompt) + 1:0{digits}d}"
        )
        uses[cluster] += 1
        has_an_id = pair[0].key and pair[0].key == pair[1].key and not uses[f"id {pair[0].key}"]
        uses[f"id {pair[0].key}"] += 1
        case = pair[0].key if has_an_id else f"{cluster}/{uses[cluster]}"
        for arm, entry in enumerate(pair, start=1):
            name = entry.system if pair[0].system != pair[1].system else arm
            yield replace(entry, key=f"{case}:{name}", case=case, cluster=cluster)


def _with_names(entries: list[ResponseRow]) -> Iterable[ResponseRow]:
    """An `item` that several systems share names their case. Otherwise it names a response."""
    shared_ids = len({entry.key for entry in entries}) < len(entries)
    ids_name_cases = shared_ids and _mostly_shared(entries)
    by_prompt: dict[object, str] = {}
    digits = len(str(len({entry.sections or entry.row for entry in entries})))
    seen: Counter[str] = Counter()
    for entry in entries:
        case = entry.cluster
        if entry.key and ids_name_cases:
            case = f"{case}/{entry.key}" if case not in ("", entry.key) else entry.key
        if not case:
            numbered = f"case-{len(by_prompt) + 1:0{digits}d}"
            case = by_prompt.setdefault(entry.sections or entry.row, numbered)
        seen[case] += 1
        own_key = "" if ids_name_cases else entry.key
        key = own_key or f"{case}:{entry.system or seen[case]}"
        yield replace(entry, key=key, case=case, cluster=entry.cluster or case)


def _mostly_shared(entries: list[ResponseRow]) -> bool:
    """One repeated id among many is a slip, and must not turn every id into a case."""
    uses = Counter(entry.key for entry in entries)
    return sum(count for count in uses.values() if count > 1) * 2 > len(entries)
