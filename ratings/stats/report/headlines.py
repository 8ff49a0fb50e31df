"""The three figures under the verdict, and the cautions that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmark.core.wording import counted, listed
from ratings.stats.catalogue import Stat
from ratings.stats.raters.kappa import MAX_RATERS_LISTED
from ratings.stats.report.document import (
    NONE,
    Cell,
    Headline,
    decimal,
    dimensions,
    left_out,
    number,
    sentences,
    sign,
)
from ratings.stats.report.scale_words import NUMBERS, words_for
from ratings.stats.result import Analysis
from ratings.stats.values import COMPOSITE, POOLED, Value
from ratings.stats.verdicts.guards import LEAST_COVERAGE

FEW_CASES = 10
WEIGHTED = (
    "The rated cases are not in proportion to their domains, so figures about systems weight each "
    "case by the number that it stands for. Figures of agreement are on the cases as drawn."
)
_BY_RHO = (
    Stat.SPEARMAN,
    "Human-LLM convergence (rho)",
    (
        "Spearman's rho: 1 if {} ranks all scores as the raters' mean does, and 0 if unrelated. It "
        "ignores an offset."
    ),
)
_BY_KAPPA = (
    Stat.JUDGE_GAP_JUDGE_KAPPA,
    "Judge with a rater (kappa)",
    "How far {} agrees with a rater beyond chance (0), within dimensions.",
)

_MOST_NAMED = 20


def headlines(result: Analysis) -> list[Headline]:
    if len(result.pools) > 1:
        return [
            replace(_agreement(pool), title=f"Rater agreement: {questions_of(pool)}")
            for pool in result.pools.values()
        ]
    return [_agreement(result), _difference(result), _convergence(result)]


def questions_of(pool: Analysis) -> str:
    titles = pool.settings.titles
    return listed([titles.get(each, each) for each in dimensions(pool) or pool.summary.criteria], 3)


def scored_nearly_all(result: Analysis, judge: str) -> bool:
    """Only such judges can be called the best: another's figures are on other units."""
    found = result.get(Stat.JUDGE_COVERAGE, POOLED, judge)
    return (
        not (found and found.counts)
        or found.counts["scored"] >= LEAST_COVERAGE * found.counts["rated"]
    )


def is_sparse(result: Analysis) -> bool:
    """Many raters, each of whom scored a small part: then alpha says more than pairs' kappas."""
    summary = result.summary
    everything = len(summary.humans) * summary.items * len(summary.criteria)
    return len(summary.humans) > 5 and summary.scores < everything / 2


def range_over_dimensions(result: Analysis, statistic: str, *raters: str) -> str:
    found = (result.get(statistic, criterion, *raters) for criterion in dimensions(result))
    values = [each.value for each in found if each and each.value is not None]
    if len(values) < 2:
        return ""
    return f" On single dimensions it runs from {decimal(min(values))} to {decimal(max(values))}."


def _unavailable(title: str, found: Value | None) -> Headline:
    reason = (found and found.reason) or "there is nothing to compute it from"
    return Headline(title, Cell(NONE), f"Not available: {reason}.")


def _agreement(result: Analysis) -> Headline:
    """Kappa within dimensions leads: pooled, their differences would count as agreement."""
    within, pooled, alpha = result.kappa_within, result.kappa, result.alpha
    scale = "0 is chance, and 1 is always the same answer."
    if alpha.value is not None and (is_sparse(result) or pooled.value is within.value is None):
        sentence = sentences(
            f"Krippendorff's alpha, since raters overlap little: {scale}",
            range_over_dimensions(result, alpha.statistic).strip(),
            "" if within.value is None else f"Kappa within dimensions is {decimal(within.value)}.",
        )
        return Headline("Rater agreement (alpha)", number(alpha), sentence)
    title = "Rater agreement (kappa)"
    if pooled.value is None and within.value is None:
        return _unavailable(title, pooled)
    if within.value is None:
        sentence = f"{scale} It is pooled as in the paper, since {within.reason}."
        return Headline(title, number(pooled), sentences(sentence, left_out(pooled, "It")))
    if not dimensions(result):
        return Headline(title, number(within), f"How far two raters agree: {scale}")
    sentence = sentences(
        f"How far two raters agree within a dimension: {scale}",
        range_over_dimensions(result, within.statistic).strip(),
        "The paper's form pools the dimensions, whose differences then count as agreement: "
        f"{number(pooled)}.",
        left_out(pooled, "That form"),
    )
    return Headline(title, number(within), sentence)


def _difference(result: Analysis) -> Headline:
    if len(rates := result.each(Stat.WIN_RATE)) == 2:
        ahead = max(rates, key=lambda each: each.value or 0)
        sentence = f"The part of {counted(ahead.n, 'vote')} that it won, a tie being half."
        return Headline(f"Win rate of {ahead.system}", number(ahead), sentence)
    comparable = result.subsets.get("comparable")
    found = (comparable or result).get(Stat.PAIRED_DIFFERENCE, COMPOSITE)
    if apart := difference_on_other_cases(result):
        scope = f"over {counted(apart.n, 'case')}, as independent samples"
        names = (apart.system or "", apart.label or "")
        return Headline(
            "Difference between systems", number(apart), _reading(result, apart, names, scope)
        )
    if not found or not found.n:
        exact = result.get(Stat.EXACT_AGREEMENT)
        if not exact or exact.value is None:
            return _unavailable("Paired composite difference", found or exact)
        sentence = "How often two raters gave the very same answer, chance included."
        return Headline("Exact agreement", number(exact), sentence)
    scope = f"over {counted(found.n, 'case')}"
    if comparable:
        scope += f", on the {len(result.settings.compare_on)} questions that apply to both"
    sentence = _reading(result, found, result.summary.arms, scope)
    return Headline("Paired composite difference", number(found), sentence)


def difference_on_other_cases(result: Analysis) -> Value | None:
    """Of two systems, where most cases were answered by only one of them."""
    found = result.each(Stat.SYSTEM_DIFFERENCE, COMPOSITE)
    paired = result.get(Stat.PAIRED_DIFFERENCE, COMPOSITE)
    return found[0] if len(found) == 1 and 2 * (paired.n if paired else 0) < found[0].n else None


def _reading(result: Analysis, found: Value, names: Sequence[str], scope: str) -> str:
    worse = ", which is worse" if result.summary.lower_is_better else ""
    reading = (
        "The interval includes zero: neither is shown to be better, nor the two to be equal.",
        *(f"Raters scored {name} higher{worse}." for name in names),
    )[sign(found)]
    return sentences(
        f"The mean score of {names[0]} minus that of {names[1]} in {words_for(result).points}, "
        f"{scope}.",
        reading if found.low is not None else "",
    )


def _convergence(result: Analysis) -> Headline:
    statistic, title, meaning = _BY_RHO if result.select(Stat.SPEARMAN) else _BY_KAPPA
    found = result.select(statistic)
    if not found:
        return Headline(title, Cell(NONE), "Not available: there are no scores by a judge.")
    fair = [each for each in found if scored_nearly_all(result, each.raters[0])]
    best = max(fair or found, key=lambda each: -2 if each.value is None else each.value)
    if best.value is None:
        return _unavailable(title, best)
    [who] = best.raters
    if len(fair) > 1:
        who += f", the highest of {len(fair)} judges,"
    elif not fair:
        who += ", on the part that it scored,"
    spread = range_over_dimensions(result, statistic, *best.raters)
    return Headline(title, number(best), meaning.format(who) + spread)


def weaknesses(result: Analysis) -> Iterator[str]:
    """What limits the figures. A paper has to say it too."""
    summary, settings = result.summary, result.settings
    yield from settings.caveats
    if len(summary.humans) == 1 and settings.bad:
        yield "The labels are one person's, and nobody has checked them."
    elif len(summary.humans) == 1:
        yield "Only one rater has given scores. Agreement needs a second on the same responses."
    elif not summary.shared_clusters:
        yield "No response has scores from two raters yet, so their agreement is unknown."
    elif summary.shared_clusters < FEW_CASES:
        yield (
            f"Raters share only {counted(summary.shared_clusters, 'case')}. With fewer than "
            f"{FEW_CASES}, the intervals are wide and their coverage is untested."
        )
    for pool in result.pools.values():
        yield from _not_applicable(pool)


def _not_applicable(pool: Analysis) -> Iterator[str]:
    found = [
        f"{pool.settings.titles.get(criterion, criterion)} ({total:,} of {each.n:,} answers by "
        f"{each.raters[0] if each.raters else 'raters'})"
        for criterion in pool.summary.criteria
        for each in pool.select(Stat.NOT_APPLICABLE, criterion)
        if (total := (each.counts or {})["not_applicable"])
    ]
    if found:
        yield f'"Not applicable" counts as no score. It was given on {listed(found)}.'


def cautions(result: Analysis) -> Iterator[str]:
    summary, settings = result.summary, result.settings
    yield from weaknesses(result)
    if "with_excluded" in result.subsets:
        yield (
            f"The figures leave out {counted(len(settings.excluded), 'excluded rater')}. The "
            "section on raters also gives them with everyone."
        )
    if len(summary.humans) > MAX_RATERS_LISTED:
        yield f"With over {MAX_RATERS_LISTED} raters, only the mean of the pairs' kappas is given."
    if settings.bootstrap:
        yield (
            f"Intervals are from a percentile cluster bootstrap ({settings.bootstrap:,} resamples, "
            f"seed {settings.seed}), which is too narrow with few cases. The judge's gap, the "
            "verdict and Kendall's tau still use the jackknife."
        )
    if settings.weights:
        yield WEIGHTED
    if settings.response_weights:
        yield (
            "Some kinds of response were labelled more often than others. Rates and means allow "
            "for that. Figures of agreement are on the responses as drawn."
        )
    yield from result.notes


def facts(result: Analysis) -> str:
    people, judges, left_out = (
        result.summary.humans,
        result.summary.judges,
        result.settings.left_out,
    )
    return sentences(
        what_was_rated(result),
        f"Raters: {listed(people, _MOST_NAMED)}.",
        f"Judges: {listed(judges, _MOST_NAMED)}." if judges else "",
        f"Left out: {'; '.join(left_out)}." if left_out else "",
        "Brackets hold 95% intervals.",
    )


def what_was_rated(result: Analysis) -> str:
    summary, words = result.summary, [words_for(pool) for pool in result.pools.values()]
    raters = counted(len(summary.humans), "simulated rater" if summary.simulated else "rater")
    nouns = words[0] if len(words) == 1 else NUMBERS
    return (
        f"{raters} gave {counted(summary.scores, nouns.score)} on "
        f"{counted(summary.items, nouns.item)} in {counted(summary.clusters, 'case')}, "
        f"{summary.shared_clusters:,} of which had two or more raters. They answered "
        f"{counted(len(summary.criteria), 'question')}, using {listed([w.scale for w in words])}."
    )
