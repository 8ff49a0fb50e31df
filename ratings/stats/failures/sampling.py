"""From a ratings table to the sample of a pass-or-fail question, and to its weights."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchmark.core.errors import UserError
from ratings.core.strata import Stratum, is_bad, strata_of
from ratings.formats.spellings import JUDGE
from ratings.stats.failures.sample import Sample
from ratings.stats.judges.reference import RULINGS, unit_name
from ratings.stats.settings import Settings
from ratings.stats.table.encode import cases_of


def sample_of(rows: pd.DataFrame, criterion: str, settings: Settings) -> Sample:
    """`rows` hold the reference's too. Without a guide, only labelled responses are kept."""
    scale, bad = settings.scales.get(criterion, settings.scale), settings.bad[criterion]
    assert scale is not None
    rows = rows[(rows["criterion"] == criterion) & (rows["occasion"] == 1)]
    rows = rows.assign(case=cases_of(rows), item=rows["item"].astype(object))
    failed = {each: float(is_bad(scale, bad, each)) for each in rows["score"].dropna().unique()}
    rows = rows.assign(failed=rows["score"].map(failed).astype(float))
    about = rows.astype({"system": object}).groupby("item")[["system", "case"]].max()
    label = _labels(rows, settings).reindex(about.index)
    for item in about.index if settings.reference == RULINGS else ():
        if (ruled := settings.rulings.get(unit_name(item, criterion))) is not None:
            label[item] = float(is_bad(scale, bad, ruled))
    judged = rows[(rows["rater_kind"] == JUDGE) & (rows["rater"] != settings.reference)]
    answers = {
        str(judge): own.groupby("item")[["score", "failed"]].first().reindex(about.index)
        for judge, own in judged.groupby("rater", observed=True)
    }
    guide = settings.drawn_by or _guide(answers, label, settings)
    if settings.drawn_by and guide in answers:
        scores = answers[guide]["score"].mask(about.index.isin(settings.drawn_unjudged))
        given = zip(about["system"], scores.astype(object).where(scores.notna(), None), strict=True)
        strata = list(strata_of(dict(enumerate(given)), scale, bad).values())
    else:
        sides = answers[guide]["failed"].fillna(-1) if guide in answers else [0] * len(about)
        strata = list(map(Stratum, about["system"], sides))
    numbers = {each: number for number, each in enumerate(sorted(set(strata)))}
    weights = about["case"].map(settings.weights)
    if not settings.drawn_by:
        weights = weights.fillna(about.index.to_series().map(settings.response_weights))
    sample = Sample(
        items=about.index.to_numpy(),
        system=about["system"].to_numpy(),
        case=pd.factorize(about["case"])[0],
        label=label.to_numpy(float),
        stratum=np.array([numbers[each] for each in strata], np.intp),
        weight=weights.astype(float).fillna(1).to_numpy(),
        flags={judge: own["failed"].to_numpy() for judge, own in answers.items()},
        guide=guide,
    )
    return sample if guide else sample.where(sample.is_labelled)


def _labels(rows: pd.DataFrame, settings: Settings) -> pd.Series:
    """The reference's, or else the raters' majority. Where they are split, it counts half."""
    people = rows[rows["rater_kind"] != JUDGE].groupby("item")["failed"].mean()
    reference = rows[rows["rater"] == settings.reference].groupby("item")["failed"].first()
    return reference.combine_first(((people - 0.5).apply(np.sign) + 1) / 2).astype(float)


def _guide(answers: Mapping[str, pd.DataFrame], label: pd.Series, settings: Settings) -> str:
    """Where no draw is declared, the judge that answered the most responses that lack a label."""
    if settings.weights or settings.response_weights:
        return ""
    beyond = {judge: own["failed"][label.isna()].count() for judge, own in sorted(answers.items())}
    return max((judge for judge in beyond if beyond[judge]), key=beyond.__getitem__, default="")


def with_the_draws_weights(rows: pd.DataFrame, settings: Settings) -> Settings:
    """Where a judge's answers guided the draw, each labelled response gets its weight."""
    if (settings.asks_for_failures or settings.question == "failures") and not settings.bad:
        raise UserError("Say which answer is a failure.", field="bad", hint="Use --bad ANSWER.")
    if not settings.drawn_by:
        return settings
    if len(settings.bad) > 1:
        raise UserError(
            f"A draw by a judge is for one question, and {len(settings.bad)} have a bad answer.",
            field="bad",
            hint="Use --bad CRITERION=ANSWER.",
        )
    settings = settings.model_copy(update={"weights": {}, "random_cases": False})
    [criterion] = settings.bad
    sample = sample_of(rows[~rows["rater"].isin(settings.excluded)], criterion, settings)
    if settings.drawn_by not in sample.flags and sample.is_labelled.any():
        raise UserError(
            f"No judge {settings.drawn_by!r} answered that question, so it cannot have guided "
            "the draw.",
            field="drawn_by",
        )
    weights = zip(sample.items, sample.drawn_weights.tolist(), strict=True)
    return settings.model_copy(update={"response_weights": {k: w for k, w in weights if w}})
