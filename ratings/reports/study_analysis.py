"""A study's analysis: its ratings table, with what the study declared."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from benchmark.core.names import family_of
from ratings.core.pool import OWN_TABLE
from ratings.core.questions import Question
from ratings.formats.scores.declared import DeclaredScales
from ratings.judges import listing
from ratings.judges.cases import held_out_cases
from ratings.models import Adjudication, JudgeScore, Response, Study
from ratings.reports import claim_audit, exports
from ratings.reports.case_weights import case_weights
from ratings.reports.course import course_of, growth_caveats, limits_in_force
from ratings.reports.procedure import procedure
from ratings.reports.quotes import quotes_of
from ratings.reports.rating_rows import RatingTable, Row, undrawn_pairs, undrawn_rows
from ratings.stats.catalogue import Stat
from ratings.stats.course import PilotKappa
from ratings.stats.judges.reference import MAJORITY, RULINGS, unit_name
from ratings.stats.report.compose import compose
from ratings.stats.report.formats import as_brief, as_text
from ratings.stats.settings import Settings, Tuned

if TYPE_CHECKING:
    from ratings.formats.scores.checks import CheckedRows
    from ratings.stats.files import Analysed, Checked

SLICES = ("domain", "system")
_ARMS = {
    "revisions": ("the social revision", "the private revision"),
    "judge_extremes": ("the judge's high scorer", "the judge's low scorer"),
}
_NEED_ANALYSTS = {
    "attribution_depth",
    "capitulation_quality",
    "normative_vs_informational",
    "intellectual_courage",
}


def study_report_text(study: Study, by: str = "", *, full: bool = False) -> str:
    in_words = as_text if full else as_brief
    text = in_words(compose(analyse_study(study, by).result, quotes_of(study)))
    if study.pairing == claim_audit.PAIRING:
        return f"{claim_audit.audit_report(study).to_text()}\n\n{text}"
    return text


def study_report_json(study: Study, by: str = "") -> dict[str, Any]:
    report = analyse_study(study, by).result.to_dict()
    if study.pairing == claim_audit.PAIRING:
        report["claim_audit"] = claim_audit.audit_report(study).to_json()
    return report


def analyse_study(study: Study, by: str = "") -> "Analysed":
    """Analyse the study as it stands, however long that takes. `by` is one of `SLICES`."""
    return checked_study(study, by).analyse()


def _sliced(study: Study, checked: "Checked", by: str) -> "Checked":
    from ratings.formats.scores.long_table import sliced_by

    domains = dict(study.drawn_pairs.values_list("key", "domain"))
    domains |= Response.objects.filter(pair__study=study).values_list("key", "pair__domain")
    rows = checked.rows.assign(domain=checked.rows["item"].astype(object).map(domains))
    settings = checked.settings.model_copy(update={"by": by})
    return replace(checked, rows=sliced_by(rows, by).drop(columns="domain"), settings=settings)


def checked_study(study: Study, by: str = "") -> "Checked":
    from ratings.stats.files import Checked

    checked = checked_rows(study, RatingTable(study), undrawn_rows(study))
    settings = settings_of(study, set(checked.rows["rater"].unique()))
    if study.follows and study.follows_as == Study.Sequel.REVISION:
        settings = settings.model_copy(update={"pilot": _pilot_kappas(study.follows, study)})
    whole = Checked(checked.rows, checked.notes, settings)
    return _sliced(study, whole, by) if by else whole


def _pilot_kappas(pilot: Study, study: Study) -> list[PilotKappa]:
    result, now = analyse_study(pilot).result, {each.key: each for each in study.questions()}
    return [
        PilotKappa(
            criterion=question.key,
            title=question.heading,
            value=found.value,
            low=found.low,
            high=found.high,
            reworded=question != now.get(question.key)
            or pilot.rubric.answers_of(question) != study.rubric.answers_of(now[question.key]),
        )
        for question in pilot.questions()
        if (found := result.get(Stat.KAPPA_WITHIN, question.key))
    ]


def checked_rows(study: Study, table: RatingTable, undrawn: Iterable[Row] = ()) -> "CheckedRows":
    from ratings.formats.scores.files import check_ratings, open_own_rows

    columns = exports.columns_of(study)
    rows = chain(
        table.of_raters(include_excluded=True), table.of_judges(), table.of_failed_calls(), undrawn
    )
    return check_ratings(
        open_own_rows(columns, ([*map(row.get, columns)] for row in rows)), _scales(study)
    )


def _scales(study: Study) -> DeclaredScales:
    scales = {each.key: each.answers.scale for each in study.asked() if each.answers.is_scored}
    default = next(iter(scales.values()))
    return DeclaredScales(default, {key: s for key, s in scales.items() if s != default})


def settings_of(study: Study, raters: set[str]) -> Settings:
    excluded = {rater.pseudonym for rater in study.raters.exclude(excluded_at=None)}
    has_ppi = JudgeScore.objects.filter(response__pair__in=undrawn_pairs(study)).exists()
    scales = _scales(study)
    is_known = study.reference in (MAJORITY, RULINGS, *raters - excluded)
    course, is_a_check = course_of(study), _checks_one_judge(study)
    return Settings(
        course=course,
        tuned=_tuned(study),
        candidates_tried=1 if is_a_check else listing.candidates_tried(study),
        judges_tried=1 if is_a_check else listing.judges_tried(study),
        weights=case_weights(study),
        bad=study.rubric.bad_answers(),
        drawn_by=study.design.drawn_by if study.draw_state == Study.Draw.MADE else "",
        drawn_unjudged=study.drawn_unjudged,
        require=study.design.requirement,
        question=cast(Question, study.question),
        look=limits_in_force(course),
        scale=scales.default,
        scales=dict(scales.by_criterion),
        reference=study.reference if is_known else "",
        rulings=dict(_rulings(study)) if study.reference == RULINGS else {},
        margin=study.margin,
        seed=study.design.seed,
        holdout=study.holdout,
        held_out=sorted(held_out_cases(study)),
        excluded=sorted(excluded & raters),
        compare_on=_comparable(study),
        random_cases=has_ppi,
        families=_families(study),
        material="own" if study.pairing in OWN_TABLE else "runs",
        title=study.title,
        titles={question.key: question.heading for question in study.questions()},
        arms=_ARMS.get(study.pairing),
        simulated=study.simulated,
        scripted=study.scripted,
        caveats=[
            *study.caveats,
            *growth_caveats(study, has_ppi=has_ppi and not study.design.drawn_by),
        ],
        procedure=procedure(study),
    )


def _tuned(study: Study) -> dict[str, Tuned]:
    return {
        judge.name: Tuned(cases=judge.learned_from, fitted=judge.fit is not None)
        for judge in study.judges.order_by("name")
        if judge.is_tuned or judge.fit is not None
    }


def _checks_one_judge(study: Study) -> bool:
    """Then there is no choice among judges to allow for."""
    is_a_check = study.follows_as in (Study.Sequel.VALIDATION, Study.Sequel.SPOT_CHECK)
    return is_a_check and not study.judges.filter(is_tuned=True).exists()


def _rulings(study: Study) -> Iterator[tuple[str, float]]:
    table = RatingTable(study)
    for ruling in Adjudication.objects.filter(response__pair__in=study.drawn_pairs).select_related(
        "response"
    ):
        pair = table.pairs[ruling.response.pair_id]
        for asked in (each for each in pair.asked if each.key == ruling.criterion):
            # In the analysis, a vote is above 0 for the system whose name comes first.
            is_turned = pair.responses[0]["system"] > pair.responses[-1]["system"]
            score = asked.answers.mirrored(ruling.score) if is_turned else ruling.score
            if (number := asked.answers.number_of(score)) is not None:
                item = pair.item_of(ruling.response.arm, asked)
                yield unit_name(item, asked.criterion, asked.entry), number


def _comparable(study: Study) -> list[str]:
    """A private revision has seen no analysts, so some dimensions cannot apply to it."""
    if study.pairing != "revisions":
        return []
    fair = [each.key for each in study.rubric.dimensions if each.key not in _NEED_ANALYSTS]
    return [question.key for question in study.questions(fair)]


def _families(study: Study) -> dict[str, str]:
    responses = Response.objects.filter(pair__study=study).exclude(family="")
    systems = responses.values_list("system", "family").distinct().order_by("system", "family")
    judges = study.judges.order_by("name").values_list("name", "model")
    return dict(systems) | {name: family_of(model) for name, model in judges if model}
