"""What to do about a verdict."""

from benchmark.core.wording import counted
from ratings.stats.report.document import VERDICTS, badge, sign
from ratings.stats.report.headlines import questions_of, scored_nearly_all
from ratings.stats.result import Analysis
from ratings.stats.values import POOLED, Value
from ratings.stats.verdicts import rule

_REVISE = (
    "Revise the rubric, or train the raters, starting from their largest disagreements. No judge "
    "can be validated until they agree with each other."
)
_CALIBRATE = "It needs no further model call."
_MORE_THAN_IS_PRACTICAL = 1000


def next_step(result: Analysis, judge: str = "") -> str:
    """For the judge that is nearest to support, unless one is named, and on its weakest scale."""
    judges = [judge] if judge else result.summary.judges
    if not judges or len(result.summary.humans) < 2:
        return ""
    judge = min(judges, key=lambda name: _distance_from_support(result, name))
    pool = max(result.pools.values(), key=lambda each: _distance_from_support(each, judge))
    found = pool.get("judge_gap", POOLED, judge)
    people = pool.get("judge_gap_human_kappa", POOLED, judge)
    if not (found and people and found.n):
        return f"Add cases that two raters share, and have {judge} score them."
    if found.verdict == rule.SUPPORTED or found.withheld:
        return ""
    if (people.value or 0) <= rule.floor(result.settings.margin):
        return _REVISE
    where = f" on {questions_of(pool)}" if len(result.pools) > 1 else ""
    return _for_the_judge(pool, found, where, is_fitted=_is_fitted(result, judge))


def _distance_from_support(result: Analysis, judge: str) -> tuple[bool, bool, int, float]:
    found = result.get("judge_gap", POOLED, judge)
    rank = VERDICTS.index(badge(found).text)
    is_partial = not scored_nearly_all(result, judge)
    return not (found and found.n), is_partial, rank, -((found and found.value) or 0)


def _is_fitted(result: Analysis, judge: str) -> bool:
    return judge in result.settings.tuned and result.settings.tuned[judge].fitted


def _for_the_judge(pool: Analysis, found: Value, where: str, *, is_fitted: bool) -> str:
    [judge] = found.raters
    offset = 0 if is_fitted else sign(pool.get("mean_bias", POOLED, judge))
    is_near = (found.value or 0) > -pool.settings.margin
    if found.verdict == rule.INCONCLUSIVE and (is_near or not offset):
        more = found.more_cases or _MORE_THAN_IS_PRACTICAL
        about = counted(more if more < 20 else round(more, -1), "more shared case")
        enough = f" About {about} may settle it." if more < _MORE_THAN_IS_PRACTICAL else ""
        return f"Add rounds of ratings: the verdict on {judge} is still open{where}.{enough}"
    if offset:
        how = "higher" if offset > 0 else "lower"
        return f"Calibrate {judge}, which scores {how} than the raters do{where}. {_CALIBRATE}"
    if is_fitted:
        return (
            f"Fitting has not closed the gap of {judge}{where}. Try examples or guidance in the "
            "prompt, or a stronger model."
        )
    return (
        f"{judge} shows no clear offset{where}. Try calibrating it or a jury, which need no "
        "further model call, and then examples, guidance or a stronger model."
    )
