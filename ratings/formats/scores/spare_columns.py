"""Asking about a column that is left out, where its cells show that it would change a figure."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmark.core.tables.header import column_key
from benchmark.core.tables.mapping import ROW
from benchmark.core.tables.reading import USE_A_ROLE, UnclearTable
from ratings.formats.scores.cells import categories_of, is_near_the_scale
from ratings.formats.scores.plan import Plan, names_an_id
from ratings.formats.scores.roles import OF_QUESTION
from ratings.formats.scores.tools import OURS, SURVEYS

_ENOUGH_ROWS, _PARTLY_ON_THE_SCALE = 12, 0.2
_FOLLOWING_IN_WORDS = 0.75
"""A correlation with the scores. Words are fitted to them, so it must be high."""
_OR_UNUSED = "or leave it unused."


def ask_about_them(plan: Plan) -> None:
    for check in (_holds_scores, _names_the_raters, _names_the_items, _names_the_cases):
        if not plan.question:
            check(plan)
    for header in plan.columns("system", "length"):
        if plan.of_scores and header not in plan.chosen and plan.share_on_the_scale(header) == 1:
            question = f"does {header!r} hold scores, as it seems, or the item's"
            plan.ask([header], f"{question} {plan.roles[header]}? Give it its role.")


def _codes(plan: Plan, *headers: str) -> pd.DataFrame:
    """A column of numbers for each header, in which equal cells are equal."""
    return pd.DataFrame(dict(enumerate(np.asarray(plan.sheet.column(h).codes) for h in headers)))


def _is_fixed_by(plan: Plan, header: str, owner: str) -> bool:
    """Whether each item, or each rater, has one value in the column, over many repeated rows."""
    distinct = _codes(plan, owner, header).drop_duplicates()
    return len(plan.sheet.numbers) - len(distinct) >= _ENOUGH_ROWS and distinct[0].is_unique


def _holds_scores(plan: Plan) -> None:
    known = plan.known
    answered = {role.removeprefix(OF_QUESTION) for role in plan.roles.values()}
    answered |= {names.get("criterion", "") for names in plan.names.values()}
    is_complete = known.needs and all(keys & answered for keys in known.needs)
    is_long = plan.has("score") and (plan.has("criterion") or "score" in plan.chosen.values())
    if plan.has_votes or not known.scales.all or is_complete or is_long:
        return
    for header in plan.spare:
        cells = plan.sheet.columns[header]
        if header in plan.sheet.roles or names_an_id(header) or not cells.said:
            continue
        if any(_is_fixed_by(plan, header, each) for each in plan.columns("item", "rater")):
            continue
        if (share := plan.share_on_the_scale(header)) >= 0.5:
            question = f"{header[:80]!r} seems to hold scores too. Give it its role, {_OR_UNUSED}"
            plan.ask([header], question)
        elif plan.of_scores and (
            (known.kind_of(header) in ("rater", "criterion") and len(cells.said) <= 12)
            or share >= _PARTLY_ON_THE_SCALE
            or is_near_the_scale(cells, known.scales)
            or _follows_in_words(plan, header)
        ):
            plan.ask(
                [header],
                f"does {header[:80]!r} hold scores? Cells such as {cells.said[-1][:40]!r} are not "
                "on the scale. Say what such values stand for or that they mean missing, "
                f"{_OR_UNUSED}",
            )


def _follows_in_words(plan: Plan, header: str) -> bool:
    """Whether a few words, such as "gut" and "schlecht", rise and fall with the scores."""
    words, scale = plan.sheet.columns[header], plan.known.scales.all[0]
    if not 1 < len(words.said) <= scale.size or any(len(each) > 30 for each in words.said):
        return False
    columns = (plan.sheet.columns[each] for each in plan.of_scores[:30])
    numbers = [np.array([*map(scale.read, each.texts)], float)[each.codes] for each in columns]
    cells = pd.Series(categories_of(words))
    means = pd.DataFrame(numbers).mean()[cells.isin(words.said)].dropna()
    fitted = means.groupby(cells, observed=True).transform("mean")
    has_enough = len(means) >= max(_ENOUGH_ROWS // 2, 2 * len(words.said)) and fitted.nunique() > 1
    return has_enough and bool(fitted.corr(means) >= _FOLLOWING_IN_WORDS)


def _names_the_raters(plan: Plan) -> None:
    """Where each submission counts as a rater, one who came twice would count twice."""
    sheet, rater = plan.sheet, plan.column("rater")
    is_by_row = rater == ROW or (sheet.tool in SURVEYS and rater and "response" in rater.casefold())
    if not is_by_row or rater in plan.chosen:
        return
    filled = pd.DataFrame({h: categories_of(sheet.columns[h]) != "" for h in plan.of_scores})
    for header in plan.spare:
        names = pd.Series(categories_of(sheet.columns[header]))
        names = names[names.isin(set(sheet.columns[header].said) - {"anonymous"})]
        if not names.duplicated().any():
            continue
        is_named_so = any(word in header.casefold() for word in ("name", "mail"))
        is_apart = filled.loc[names.index].groupby(names, observed=True).sum().max(axis=None) <= 1
        if is_named_so or (is_apart and header not in sheet.roles and names.nunique() > 1):
            plan.ask(
                [header],
                f"does {header[:80]!r} name the raters? "
                f"{names[names.duplicated()].iloc[0][:60]!r} is in several rows. "
                "Give it the role 'rater', or leave it unused to count each row as a rater.",
            )


def _names_the_items(plan: Plan) -> None:
    """An id that numbers the rows would leave no item with two raters."""
    item, rater = plan.column("item"), plan.column("rater")
    if not (item and rater) or item in plan.chosen or plan.known.items:
        return
    is_named_so = column_key(item) in ("item", "item_id", "response_id")
    if is_named_so or plan.sheet.column(item).has_repeats:
        return
    others = plan.columns("system", "criterion", "system_a", "system_b")
    for header in (*plan.columns("cluster"), *plan.spare):
        is_shared = _codes(plan, header, *others).duplicated(keep=False).mean() > 0.5
        if is_shared and not _codes(plan, header, rater, *others).duplicated().any():
            plan.ask(
                [item],
                f"does {item!r} name the items, or only number the rows? No two rows share it, "
                f"but raters share {header[:60]!r}. Give one of the two the role 'item'.",
            )


def _names_the_cases(plan: Plan) -> None:
    """Responses to one prompt that count as cases of their own make the intervals too narrow."""
    item, system = plan.column("item"), plan.column("system")
    if not (item and system) or plan.has("cluster") or plan.has_votes or plan.known.items:
        return
    for header in (each for each in plan.spare if len(plan.sheet.columns[each].said) > 1):
        rows = _codes(plan, item, system, header)
        is_empty = categories_of(plan.sheet.columns[header]) == ""
        rows[2] = rows[2].mask(is_empty).ffill()  # as if merged
        items = rows.drop_duplicates()
        is_one_each = not (items.duplicated(0).any() or items.duplicated([1, 2]).any())
        if is_one_each and items.duplicated(2, keep=False).mean() > 0.5:
            plan.ask(
                [header],
                f"does {header[:80]!r} name the case? The systems' items share its cells, and "
                "items of one case do not count as independent. Give it the role 'cluster', "
                f"{_OR_UNUSED}",
            )


def ask_about_texts(plans: Sequence[Plan]) -> None:
    """One id for two texts would compare the scores of different responses."""
    by_header = defaultdict(list)
    for plan in plans:
        owners = {role: plan.column(role) for role in ("item", "rater", "system")}
        if not (owners["item"] and owners["rater"]) or plan.sheet.tool == OURS:
            continue
        for header in plan.spare:
            if any(" " in text for text in plan.sheet.columns[header].texts):
                columns = (owners | {"text": header}).items()
                cells = {role: list(plan.sheet.column(h)) if h else "" for role, h in columns}
                by_header[header].append(pd.DataFrame(cells).drop_duplicates())
    for header, parts in by_header.items():
        rows = pd.concat(parts).drop_duplicates().query("text != ''")
        raters_of_text = rows.groupby("text")["rater"].nunique()
        texts_of_item = rows.groupby(["item", "system"])["text"].nunique()
        if 2 * (raters_of_text > 1).sum() <= max(len(raters_of_text), len(texts_of_item)):
            continue  # it is the raters' own
        is_prose = raters_of_text.index.str.count(r"[^\W\d]{2,}").to_numpy().mean() >= 2
        if is_prose and texts_of_item.max() > 1:
            raise UnclearTable(
                f"The item {texts_of_item.idxmax()[0][:60]!r} has two texts in {header[:60]!r}, so "
                f"one id stands for two things. Give that column the role 'item', {_OR_UNUSED}",
                columns=[header],
                hint=USE_A_ROLE,
            )
