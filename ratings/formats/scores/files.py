"""Ratings for an analysis: from files, from DataFrames, or from a study's own rows."""

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.progress import in_step
from benchmark.core.tables.cells import as_text
from benchmark.core.tables.files import NamedSource, Source, read_bytes
from benchmark.core.tables.header import match_columns, titles_of
from benchmark.core.tables.limits import check_shape
from benchmark.core.tables.mapping import (
    AS_PROPOSED,
    SHEET,
    TableMapping,
    parse_mapping,
    read_mapping,
)
from benchmark.core.tables.reading import shown_with
from benchmark.core.tables.sheets import Column, Sheet
from ratings.formats.scores.cells import all_alike, categories_of, text_of
from ratings.formats.scores.checks import CheckedRows, check_long
from ratings.formats.scores.declared import DeclaredScales
from ratings.formats.scores.long_table import LongTable, Opened, open_ratings, read_long
from ratings.formats.scores.plan import Known
from ratings.formats.scores.tools import OURS
from ratings.formats.spellings import IN_RATING_TABLES

Frames: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]
"""One table, or one for each rater, by their name."""
MappingLike: TypeAlias = Mapping[str, Any] | str | Path | None
_UNNAMED_VOTERS = "unnamed voters"


def read_ratings(
    source: Source, *, name: str | None = None, mapping: MappingLike = None, **keys: Any
) -> pd.DataFrame:
    """Read a file of ratings, in any layout, for `analyse`.

    Parameters
    ----------
    source
        A path, or the bytes of a file.
    name
        What messages call the file. By default, the path's last part.
    mapping
        How to read it: the path of a saved mapping, or its keys. `analyse` goes on with it.
    keys
        Keys of a mapping, such as `sheet="Ann"` or `missing=[-99]`.

    Returns
    -------
    pandas.DataFrame
        The cells as text. The index holds the file's row numbers. Several sheets stand under each
        other, with their titles in a column `@sheet`.

    Examples
    --------
    >>> read_ratings(b"item;ann;ben\\na1;4;5\\n").to_dict("records")
    [{'item': 'a1', 'ann': '4', 'ben': '5'}]
    """
    name = name or (Path(source).name if isinstance(source, str | Path) else "The file")
    opened = open_ratings([NamedSource(source, name)], mapping_from(mapping, keys))
    frames = list(map(_frame_of, opened.sheets))
    if len(frames) > 1:
        titled = zip(frames, (each.title for each in opened.sheets), strict=True)
        parts = (own.astype(object).assign(**{SHEET: title}) for own, title in titled)
        frames = [pd.concat(parts).fillna("")]
    left_out = [*opened.left_out, *(each for sheet in opened.sheets for each in sheet.left_out)]
    frames[0].attrs = {"name": name, "left_out": left_out, "mapping": opened.mapping}
    return frames[0]


def _frame_of(sheet: Sheet) -> pd.DataFrame:
    columns = {header: categories_of(cells) for header, cells in sheet.columns.items()}
    return pd.DataFrame(columns, index=list(sheet.numbers))


def mapping_from(saved: MappingLike, keys: Mapping[str, Any]) -> TableMapping:
    if isinstance(saved, str | Path):
        first = read_mapping(read_bytes(saved, str(saved)), Path(saved).name)
    else:
        first = parse_mapping(saved or {}).for_another_file()
    return first.with_changes(parse_mapping(keys))


def open_frames(frames: Frames, changes: TableMapping) -> Opened:
    """With the mapping that `read_ratings` was given, and the `changes` to it."""
    named = {"": frames} if isinstance(frames, pd.DataFrame) else frames
    if not named:
        raise UserError("There is no table of ratings.")
    sheets: list[Sheet] = []
    left_out, mapping, earlier = [], AS_PROPOSED, AS_PROPOSED
    for rater, frame in named.items():
        name = str(rater) or frame.attrs.get("name", "The table")
        name += ".table" if "." in str(rater) else ""  # or the rest would pass for a file's ending
        left_out += frame.attrs.get("left_out", ())
        mapping = frame.attrs.get("mapping", AS_PROPOSED)
        if sheets and _of_the_cells(mapping) != _of_the_cells(earlier):
            raise UserError(
                f"{name} was read with another mapping than the table before it. Give them one "
                "mapping, or change its cells first.",
                field="mapping",
            )
        earlier = mapping
        if SHEET not in frame.columns:
            sheets.append(_sheet_of(frame, name))
            continue
        for title, own in frame.groupby(SHEET, sort=False):
            filled = own.drop(columns=SHEET).loc[:, lambda part: (part != "").any()]
            sheets.append(replace(_sheet_of(filled, name), title=str(title)))
    return Opened(sheets, left_out, mapping.with_changes(changes))


def _of_the_cells(mapping: TableMapping) -> dict[str, Any]:
    """The keys that are applied after a file has been opened."""
    opening = ("sheets", "header_rows", "encoding", "separator")
    return {key: value for key, value in mapping.as_keys().items() if key not in opening}


def _sheet_of(frame: pd.DataFrame, name: str) -> Sheet:
    check_shape(0, len(frame.columns), 0, name)
    has_items = "item" in match_columns(list(map(str, frame.columns)), IN_RATING_TABLES).values()
    if any(frame.index.names) and not has_items:
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.empty:
        raise UserError(f"{name} holds no scores.")
    levels = (frame.columns.get_level_values(at) for at in range(frame.columns.nlevels))
    titles = titles_of([list(map(str, each)) for each in levels], len(frame.columns))
    columns = (text_of(cells).remove_unused_categories() for _, cells in frame.items())
    coded = (Column(list(c.categories), array("i", c.codes.astype("i").tobytes())) for c in columns)
    return Sheet(name, dict(zip(titles, coded, strict=True)), frame.index.tolist())


def open_own_rows(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Opened:
    """A study's, with the columns of its export."""
    numbered: Any = enumerate(in_step("Reading the ratings", rows), 2)
    sheet = Sheet.of("The study", columns, numbered)
    texts = {header: cells.rewritten(as_text) for header, cells in sheet.columns.items()}
    return Opened([replace(sheet, columns=texts, tool=OURS)], (), AS_PROPOSED)


def check_ratings(
    opened: Opened,
    declared: DeclaredScales,
    *,
    judges: Collection[str] = (),
    ignore: Collection[str] = (),
    raters: Collection[str] = (),
    by: str = "",
) -> CheckedRows:
    """`raters` are names that are known to be raters'. `ignore` names columns or questions.

    The column `by` is added to the rows as `slice`.
    """
    known = Known(declared, frozenset([*judges, *raters]) - {""}, frozenset(judges))
    long = _with_cases(_with_voters(read_long(opened, known, ignore=ignore, by=by)))
    checked = check_long(long, known)
    rows = checked.rows.drop(columns=["place", "notes"]).reset_index(drop=True)
    return replace(checked, rows=rows)


def _with_voters(long: LongTable) -> LongTable:
    """One vote on each comparison ranks the systems, whoever cast it."""
    rows = long.rows
    if any(plan.has("rater") for plan in long.plans):
        return long
    if rows.duplicated(["item", "criterion"]).any() or (rows["rater_kind"] != "").any():
        with shown_with(long.reading):
            message = f"{long.name} does not say who voted. Give a column the role 'rater'."
            raise UserError(message, field="roles")
    note = (
        "The table does not say who voted, so all votes count as one rater's, "
        f"'{_UNNAMED_VOTERS}'. That gives a leaderboard, but no agreement. Its intervals are too "
        "narrow if a few people cast many of the votes."
    )
    rows = rows.assign(rater=all_alike(_UNNAMED_VOTERS, len(rows)))
    return replace(long, rows=rows, reading=long.reading.adding(notes=[note]))


def _with_cases(long: LongTable) -> LongTable:
    """Raters may score most items once for each of several systems, as in `doc,model,...`."""
    rows = long.rows
    is_unnamed = (rows[["system", "item"]] == "").any(axis=None)
    if rows["system"].nunique() < 2 or is_unnamed or (rows["opponent"] != "").any():
        return long
    is_in_headers = any("system" in names for plan in long.plans for names in plan.names.values())
    has_no_items = not any(plan.has("item") for plan in long.plans)
    named = rows[["cluster", "item"]].drop_duplicates().astype(str)
    has_cases = (named["cluster"] != "").any() and (named["cluster"] != named["item"]).any()
    if not (is_in_headers or has_no_items) and (has_cases or not _share_their_items(rows)):
        return long
    items = text_of(rows["item"].astype(str) + ":" + rows["system"].astype(str))
    rows = rows.assign(cluster=rows["cluster" if has_cases else "item"], item=items)
    note = "The systems share the items' names, so each name was read as a case."
    return replace(long, rows=rows, reading=long.reading.adding(notes=[note]))


def _share_their_items(rows: pd.DataFrame) -> bool:
    scored = rows[["item", "rater", "system"]].drop_duplicates()
    return bool(scored.duplicated(["item", "rater"], keep=False).mean() > 0.5)
