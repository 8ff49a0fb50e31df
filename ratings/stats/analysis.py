"""The one path by which a study and an imported table are analysed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from benchmark.core.errors import UserError
from benchmark.core.scales import VOTES, Scale, ScaleLike
from ratings.core.side_words import names_the_sides
from ratings.formats.scores.checks import CheckedRows
from ratings.formats.scores.declared import DeclaredScales, declare
from ratings.formats.scores.files import MappingLike, check_ratings, mapping_from, open_frames
from ratings.formats.spellings import JUDGE
from ratings.stats.calibration.candidates import Calibrated, calibrate_all
from ratings.stats.course import TakenLook, with_standing, with_the_stored_verdict
from ratings.stats.failures.figures import look_at_failures
from ratings.stats.failures.sampling import with_the_draws_weights
from ratings.stats.holdout import held_out
from ratings.stats.judges.reference import MAJORITY, RULINGS
from ratings.stats.judges.truth import set_the_reference_apart
from ratings.stats.one_scale import analyse_pool
from ratings.stats.result import Analysis
from ratings.stats.settings import DEFAULT_EPSILON, DEFAULT_MARGIN, Settings, parse_settings
from ratings.stats.several_scales import join_pools
from ratings.stats.slices import with_slices
from ratings.stats.standard import Standard
from ratings.stats.table.encode import cases_of, encode, without_learned
from ratings.stats.values import Values
from ratings.stats.verdicts.stopping import take_look

MAX_CRITERIA = 200
MAX_JUDGES = 50


def analyse(
    frame: pd.DataFrame | Mapping[str, pd.DataFrame],
    scale: ScaleLike | None = None,
    *,
    scales: Mapping[str, ScaleLike] | None = None,
    ordered: bool = False,
    reference: str = "",
    bad: Any = None,
    drawn_by: str = "",
    require: Mapping[str, float] | None = None,
    nominal: bool = False,
    judges: Collection[str] = (),
    ignore: Collection[str] = (),
    roles: Mapping[str, str] | None = None,
    mapping: MappingLike = None,
    excluded: Collection[str] = (),
    margin: float = DEFAULT_MARGIN,
    epsilon: float = DEFAULT_EPSILON,
    holdout: float = 0,
    calibrate: bool = False,
    random_cases: bool = False,
    bootstrap: int | None = None,
    seed: int = 1,
    by: str = "",
    **report_settings: Any,
) -> Analysis:
    """Measure how far raters agree, and whether each judge can stand in for one of them.

    Parameters
    ----------
    frame
        The ratings: a row for each score, or a column for each rater or criterion. Or a table for
        each rater, by their name.
    scale
        The whole scale that raters could use, such as `(1, 5)`, `"1-5"` or `["yes", "no"]`.
        A table of votes needs none.
    scales
        The scales of the criteria that have their own.
    ordered
        Whether lists of labels are in order, from the lowest.
    reference
        A rater against whom to measure everyone, or `"majority"`.
    bad
        The answer that is a failure, or a mapping of it by criterion.
    drawn_by
        The judge by whose answers the labelled responses were drawn.
    require
        What a judge must do on that question, such as `{"catches": 0.8, "false_alarms": 0.1}`.
    nominal
        Whether the scale's numbers are labels, with no order.
    judges
        Raters that are judges, where no `rater_kind` column says so.
    ignore
        Columns or criteria to leave out.
    roles
        The role of a column, by its header, such as `{"Round": "unused"}`. It replaces ours.
    mapping
        The path of a saved mapping, or its keys, such as `{"pattern": "{rater}_{question}"}`.
    excluded
        Raters to leave out. The main figures are also given with them, under `subsets`.
    margin
        How far below a person's kappa a supported judge may fall. Choose it beforehand.
    epsilon
        The alt-test's allowance for the judge.
    holdout
        The proportion of cases on which to report apart, for a judge that was tuned on the rest.
    calibrate
        Whether to fit each judge on the other cases, as `NAME+calibrated`, and a `jury` of them.
        They are reported under `subsets["held_out"]` alone, and by name in `held_out.judges`.
    random_cases
        Whether the rated cases are a random draw from the judged ones, which allows PPI++.
    bootstrap
        Resamples of a percentile cluster bootstrap, in place of the jackknife.
    seed
        Of the held-out cases and the bootstrap.
    by
        A column, such as `"domain"`. The analysis of each of its values is added to `slices`.
    report_settings
        The other fields of `Settings`, such as a `title`. They describe a study to its report.

    Returns
    -------
    Analysis

    Raises
    ------
    UserError
        For a fault in the table. The message names the row.

    Examples
    --------
    >>> import pandas as pd
    >>> scores = {"ann": [1, 2, 3, 5, 4, 2], "ben": [1, 3, 3, 4, 5, 1], "bot": [2, 2, 3, 5, 4, 2]}
    >>> result = analyse(pd.DataFrame({"item": range(6), **scores}), (1, 5), judges=["bot"])
    >>> round(result.kappa.value, 3)
    0.831
    >>> result.judges["bot"].verdict
    'inconclusive'
    """
    declared = declare(scale, scales, nominal=nominal, ordered=ordered)
    opened = open_frames(frame, mapping_from(mapping, {"roles": roles}))
    checked = check_ratings(
        opened,
        declared,
        judges=[*judges, *filter(None, [drawn_by])],
        ignore=ignore,
        raters=[reference, *excluded],
        by=by,
    )
    settings = parse_settings(
        {
            **settings_from_the_table(declared, checked, opened.name),
            "reference": reference,
            "bad": bad_answers(bad, checked.scales),
            "drawn_by": drawn_by,
            "require": require,
            "excluded": list(excluded),
            "margin": margin,
            "epsilon": epsilon,
            "holdout": holdout,
            "calibrate": calibrate,
            "random_cases": random_cases,
            "bootstrap": bootstrap,
            "seed": seed,
            "by": by,
            **report_settings,
        }
    )
    return analyse_rows(checked.rows, checked.notes, settings)


def settings_from_the_table(
    declared: DeclaredScales, checked: CheckedRows, file: str
) -> dict[str, Any]:
    """The fields of `Settings` that follow from a table that has been read."""
    for stray in sorted(declared.by_criterion.keys() - checked.scales.keys()):
        raise UserError(f"{file} has no criterion {stray!r}, though its scale is declared.")
    own = {name: scale for name, scale in checked.scales.items() if scale != declared.default}
    found = {**checked.weights, "left_out": checked.reading.left_out}
    return {"scale": declared.default, "scales": own} | {k: v for k, v in found.items() if v}


def bad_answers(bad: Any, scales: Mapping[str, Scale]) -> dict[str, float]:
    """By criterion, the number of its bad answer. A lone answer is for each scale with it."""
    given = bad if isinstance(bad, Mapping) else {} if bad is None else {"": bad}
    found: dict[str, float] = {}
    for criterion, answer in sorted(given.items()):
        if criterion and criterion not in scales:
            raise UserError(
                f"There is no criterion {criterion!r}, for which a bad answer is given."
            )
        read = {
            name: scales[name].read(str(answer)) for name in ([criterion] if criterion else scales)
        }
        on_scale = {
            name: number
            for name, number in read.items()
            if number is not None and scales[name].has_level(number) and not scales[name].form
        }
        if not on_scale:
            raise UserError(f"The bad answer {str(answer)!r} is not on the scale.")
        found |= on_scale
    return found


def analyse_rows(rows: pd.DataFrame, notes: list[str], settings: Settings) -> Analysis:
    """Analyse rows that have been checked, and each slice of them."""
    whole = _analyse_table(rows, notes, settings)
    return with_slices(whole, rows, _analyse_table) if settings.by else whole


def _analyse_table(
    rows: pd.DataFrame, notes: list[str], settings: Settings, slices: int = 1
) -> Analysis:
    """Only questions that share a scale are pooled. Verdicts allow for the number of `slices`."""
    settings = with_the_draws_weights(rows, _with_a_reference(rows, settings))
    rows, truth, on_the_reference = set_the_reference_apart(rows, settings)
    pools, standard = _pools_and_standard(rows, settings)
    standard = replace(standard, slices=slices)
    if len(pools) > 1:
        settings = _with_one_split(rows, settings)
    fitted, standard = _with_the_candidates(pools, settings, standard)
    parts = [
        analyse_pool(own, settings.for_pool(scale), standard, fitted, truth)
        for scale, own in pools.items()
    ]
    whole = parts[0] if len(parts) == 1 else join_pools(parts, settings, standard, rows)
    notes = [*notes, *on_the_reference, *whole.notes, *_sides_as_labels(pools), *fitted.notes]
    tables = whole.tables | _about_the_candidates(fitted, standard)
    return _as_it_stands(replace(whole, notes=notes, tables=tables))


def _with_the_candidates(
    pools: Mapping[Scale, pd.DataFrame], settings: Settings, standard: Standard
) -> tuple[Calibrated, Standard]:
    """The judges that the analysis fits itself, and a standard that allows for all those tried."""
    if not (settings.holdout or settings.held_out or settings.tuned or settings.calibrate):
        return Calibrated(()), standard
    rows = pd.concat(pools.values(), ignore_index=True)
    rows = rows[~rows["rater"].isin(settings.excluded)]
    case = cases_of(rows)
    apart = set(
        settings.held_out or held_out(case, proportion=settings.holdout, seed=settings.seed)
    )
    fitted = calibrate_all(rows, settings, apart) if settings.calibrate else Calibrated(apart)
    unseen = without_learned(rows[case.isin(apart)] if apart else rows, settings)
    scored = unseen["rater"][(unseen["rater_kind"] == JUDGE) & unseen["score"].notna()].nunique()
    return fitted, replace(
        standard,
        candidates=max((settings.candidates_tried or scored) + len(fitted.fits), 1),
        chosen=standard.chosen.union(fitted.fits),
        fitted=standard.fitted.union(fitted.fits),
    )


def _about_the_candidates(fitted: Calibrated, standard: Standard) -> dict[str, Any]:
    fits = {name: fit.model_dump(mode="json") for name, fit in fitted.fits.items()}
    tried = {"candidates_tried": standard.candidates} if standard.candidates > 1 else {}
    tried |= {"judges_tried": standard.tried} if standard.tried > 1 else {}
    return tried | ({"fits": fits} if fits else {})


def look_at(rows: pd.DataFrame, settings: Settings, judge: str) -> TakenLook:
    """Take the look `settings.look`, on the checked rows of its cases."""
    rows = rows[~rows["rater"].isin(settings.excluded)]
    if settings.asks_for_failures:
        standard = Standard(settings.margin, look=settings.look)
        return look_at_failures(rows, judge, settings, standard)
    if judge != settings.reference:
        rows = set_the_reference_apart(rows, settings).rows
    pools, standard = _pools_and_standard(rows, settings)
    encoded = [encode(own, settings.for_pool(scale)) for scale, own in pools.items()]
    return take_look(encoded, judge, standard)


def _pools_and_standard(
    rows: pd.DataFrame, settings: Settings
) -> tuple[dict[Scale, pd.DataFrame], Standard]:
    is_judge = rows["rater_kind"] == JUDGE
    is_rated = ~is_judge & rows["score"].notna()
    rated = set(rows["criterion"][is_rated & ~rows["rater"].isin(settings.excluded)].unique())
    _check_size(len(rated), rows["rater"][is_judge].nunique())
    by_scale = _criteria_by_scale(
        rows, rated or set(rows["criterion"][is_rated].unique()), settings
    )
    pools = {}
    for scale, criteria in by_scale.items():
        is_own = rows["criterion"].isin(criteria)
        pools[scale] = rows if is_own.all() else rows[is_own]
    return pools, Standard(
        settings.margin,
        max(len(rated), 1),
        settings.look,
        chosen=frozenset(settings.tuned),
        fitted=frozenset(name for name, tuned in settings.tuned.items() if tuned.fitted),
        tried=settings.judges_tried
        or max(
            rows["rater"][is_judge & rows["score"].notna()].nunique(),
            settings.candidates_tried or 1,
        ),
    )


def _as_it_stands(result: Analysis) -> Analysis:
    course = result.settings.course
    values = with_standing(with_the_stored_verdict(result.values, course), course.standing)
    subsets = {
        name: Values(with_standing(part.values, course.standing_of(name)))
        for name, part in result.subsets.items()
    }
    return replace(result, values=values, subsets=subsets)


def _criteria_by_scale(
    rows: pd.DataFrame, rated: Collection[str], settings: Settings
) -> dict[Scale, list[str]]:
    """In the order of the rubric. A scale on which no person gave a score has no pool."""
    present = set(rows["criterion"].unique())
    pools: dict[Scale, list[str]] = defaultdict(list)
    for criterion in dict.fromkeys([*settings.titles, *sorted(present)]):
        if criterion in present and (scale := settings.scales.get(criterion, settings.scale)):
            pools[scale].append(criterion)
    in_use = {scale: names for scale, names in pools.items() if set(names) & set(rated)}
    anyone = next(iter([*pools, settings.scale, *settings.scales.values(), VOTES])) or VOTES
    return in_use or {anyone: pools[anyone]}


def _with_a_reference(rows: pd.DataFrame, settings: Settings) -> Settings:
    """One person's ratings allow no verdict, but a judge can be measured against them."""
    raters, humans = (
        set(names.unique()).difference(settings.excluded)
        for names in (rows["rater"], rows["rater"][rows["rater_kind"] != JUDGE])
    )
    if settings.reference not in ("", MAJORITY, RULINGS, *raters):
        raise UserError(
            f"The reference {settings.reference!r} has no scores here. Name a rater, or {MAJORITY}."
        )
    if not settings.reference and len(humans) == 1 < len(raters):
        return settings.model_copy(update={"reference": humans.pop()})
    return settings


def _with_one_split(rows: pd.DataFrame, settings: Settings) -> Settings:
    """Every pool holds out the same cases."""
    if settings.held_out or not settings.holdout:
        return settings
    cases = rows["cluster"].astype(object).where(rows["cluster"] != "", rows["item"].astype(object))
    apart = held_out(cases.unique(), proportion=settings.holdout, seed=settings.seed)
    return settings.model_copy(update={"held_out": sorted(apart)})


def _check_size(criteria: int, judges: int) -> None:
    for name, found, limit in (
        ("criteria", criteria, MAX_CRITERIA),
        ("judges", judges, MAX_JUDGES),
    ):
        if found > limit:
            raise UserError(f"The table has {found:,} {name}, and the limit is {limit}.")


def _sides_as_labels(scales: Iterable[Scale]) -> Iterator[str]:
    for scale in filter(names_the_sides, scales):
        yield (
            f"The labels {scale} seem to name a side. If raters saw the responses in different "
            "orders, these figures mean nothing: ask for a preference, or give a table of votes."
        )
