"""The analysis of one pool: the questions that share a scale."""

from collections.abc import Container, Iterator
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd

from ratings.formats.spellings import JUDGE, SCORED, SIMULATED
from ratings.stats import counts
from ratings.stats.calibration.candidates import Calibrated
from ratings.stats.catalogue import Scales, Stat
from ratings.stats.holdout import held_out
from ratings.stats.judges import convergence, gap, orders
from ratings.stats.rater_replicates import for_other_raters, of_a_subset
from ratings.stats.raters import agreement, kappa
from ratings.stats.result import Analysis
from ratings.stats.scale_pool import ScalePool, judge_pairs
from ratings.stats.settings import Settings
from ratings.stats.standard import Standard
from ratings.stats.systems import paired
from ratings.stats.table.as_numbers import as_numbers, facing_one_way
from ratings.stats.table.data import Mask, Ratings
from ratings.stats.table.encode import encode, joined, without_learned
from ratings.stats.table.thin_evidence import allowing_for_thin_evidence
from ratings.stats.values import COMPOSITE, POOLED, Value, Values
from ratings.stats.verdicts import deciding


def analyse_pool(
    rows: pd.DataFrame,
    settings: Settings,
    standard: Standard,
    fitted: Calibrated | None = None,
    truth: pd.DataFrame | None = None,
) -> Analysis:
    """`fitted` judges are reported on the held-out cases alone. `truth` is a reference's rows."""
    excluded = rows["rater"].isin(settings.excluded).to_numpy()
    kept = rows[~excluded] if excluded.any() else rows
    data = encode(kept, settings)
    pool = ScalePool(data, kept := without_learned(kept, settings), settings, standard, truth)
    values = for_other_raters(every_statistic(pool), pool)
    numbers = pool.numbers if pool.has_numbers else None
    notes = [*_unused_repeats(kept, data), *(paired.notes(numbers) if numbers else ())]
    notes += orders.notes(data) if data.is_of_votes else ()

    parts = dict(_subsets(data, settings))
    subsets = {name: main_figures(part, standard) for name, part in parts.items()}
    if "held_out" in parts:
        more = [*_held_out_verdicts(parts["held_out"], standard)]
        more += _of_fitted(kept, settings, standard, fitted) if fitted and fitted.rows else ()
        subsets["held_out"] = Values([*subsets["held_out"].values, *more])
    if excluded.any():
        subsets["with_excluded"] = main_figures(encode(rows, settings), standard)
    simulated = settings.simulated or bool((rows["rater_kind"] == SIMULATED).any())
    summary = counts.summarise(data, numbers, settings, simulated=simulated)
    tables = counts.tables(data, numbers) | pool.tables
    tables["tuning_misses"] = counts.misses(parts.get("tuning", data))
    return Analysis(values, summary, settings, subsets, tables, notes)


def every_statistic(pool: ScalePool) -> Iterator[Value]:
    applies = {
        Scales.ANY: True,
        Scales.NUMBERS: pool.has_numbers,
        Scales.VOTES: pool.data.is_of_votes,
    }
    for source in dict.fromkeys(statistic.source for statistic in Stat):
        if applies[source.scales]:
            yield from getattr(import_module(f"ratings.stats.{source.module}"), source.function)(
                pool
            )


def main_figures(data: Ratings, standard: Standard, *, pairs: bool = True) -> Values:
    """What is given again for a subset of the ratings."""
    values = allowing_for_thin_evidence(
        lambda part: [kappa.mean_kappa(part, POOLED), *agreement.alphas(part, POOLED)],
        replace(data, judges={}, judge_rows={}),
    )
    values.append(gap.kappa_within(data, gap.measure(data, None)))
    for judge in data.judges:
        values += deciding.for_a_report(data, judge, gap.measure(data, judge), standard)
    if numbers := as_numbers(data):
        for by in (None, *numbers.judges):
            values.append(paired.paired_difference(facing_one_way(numbers), COMPOSITE, by))
        for judge, scores in numbers.judges.items():
            values += convergence.on_units(
                numbers.with_judge(judge, scores).judged_by(judge), POOLED
            )
        values = of_a_subset(values, numbers)
        compared = judge_pairs(data) if pairs else []
        values += [convergence.spearman_difference(numbers, *each) for each in compared]
    return Values(values)


def _held_out_verdicts(data: Ratings, standard: Standard) -> Iterator[Value]:
    standard = replace(standard, chosen=frozenset(data.judges))
    for judge in data.judges:
        measured = gap.measure(data, judge)
        pooled = deciding.for_a_report(data, judge, measured, standard)[0]
        for found in (pooled, *deciding.on_each_question(data, judge, measured, standard)):
            is_the_gap = found.statistic == Stat.JUDGE_GAP
            yield replace(found, statistic=Stat.HELD_OUT_VERDICT) if is_the_gap else found
        yield from gap.rater_kappas(data, judge, measured)


def _of_fitted(
    rows: pd.DataFrame, settings: Settings, standard: Standard, fitted: Calibrated
) -> Iterator[Value]:
    criteria = set(rows["criterion"].unique())
    own = [part[part["criterion"].isin(criteria)] for part in fitted.rows]
    rows = joined(rows[rows["rater_kind"] != JUDGE], *own)
    data = encode(rows, settings.model_copy(update={"tuned": fitted.tuned}))
    data = data.where(_is_among(data, fitted.apart))
    yield from (each for each in main_figures(data, standard, pairs=False).values if each.raters)
    yield from _held_out_verdicts(data, standard)


def _is_among(data: Ratings, cases: Container[str]) -> Mask:
    is_among = np.array([name in cases for name in data.items.cluster_names], bool)
    return is_among[data.unit_cluster]


def _unused_repeats(rows: pd.DataFrame, data: Ratings) -> Iterator[str]:
    repeats = (rows["occasion"] == 2) & (rows["answer"] == SCORED)
    if unused := repeats.sum() - np.isfinite(data.scores.repeat).sum():
        yield f"Scores of occasion 2 that repeat no person's first score, not used: {unused:,}."


def _subsets(data: Ratings, settings: Settings) -> Iterator[tuple[str, Ratings]]:
    if settings.compare_on:
        chosen = [index for index, name in enumerate(data.criteria) if name in settings.compare_on]
        yield "comparable", data.where(np.isin(data.unit_criterion, chosen))
    names = data.items.cluster_names
    if added := set(settings.course.added):
        yield "added", data.where(_is_among(data, added))
    apart = set(
        settings.held_out or held_out(names, proportion=settings.holdout, seed=settings.seed)
    )
    if apart and data.judges:
        is_held_out = _is_among(data, apart)
        yield "tuning", data.where(~is_held_out)
        yield "held_out", data.where(is_held_out)
