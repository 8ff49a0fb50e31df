"""Taking a study's looks, and going on or stopping."""

from collections import Counter
from datetime import timedelta
from itertools import chain

from django.conf import settings as django_settings
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.wording import counted
from benchmark.models import Worker
from benchmark.queue import task_steps
from benchmark.queue.mail import send
from benchmark.queue.tasks import collect, has_ended, task
from ratings.judges import listing, running
from ratings.models import Look, Mail, Rater, Rating, Study
from ratings.raters import mail, workloads
from ratings.reports.course import course_of
from ratings.reports.rating_rows import RatingTable, undrawn_rows
from ratings.reports.study_analysis import checked_rows, settings_of
from ratings.safeguards.audit_log import SYSTEM, Actor, record
from ratings.safeguards.study_lock import locked
from ratings.stats.course import TakenLook
from ratings.stats.looks import PlannedLook
from ratings.studies import dealing
from ratings.studies.rounds import readiness
from ratings.work import progress, rule, shares


def studies_that_may_look() -> QuerySet[Study]:
    taken_again = Look.objects.current().filter(study=OuterRef("study"), number=OuterRef("number"))
    owed = Look.objects.filter(~Exists(taken_again), study=OuterRef("pk"))
    is_ended = Q(Exists(owed), rounds_state__in=(Study.Rounds.ENDED, Study.Rounds.EXTENDED))
    return Study.objects.filter(Q(rounds_state=Study.Rounds.RUNNING) | is_ended).exclude(
        started_at=None
    )


def start_due_looks() -> None:
    for study in studies_that_may_look():
        start_if_due(study)


def start_if_due(study: Study) -> None:
    """Have a task take the next look, if its round is complete. One that failed waits a while."""
    failed = advance.about(study).exclude(error="")
    lately = failed.filter(created_at__gt=timezone.now() - timedelta(minutes=10))
    if study.rounds_state and _due_look(study) and not lately.exists():
        advance.start_once(study=study)


@task("Taking a checkpoint", subject="study", resumes=True)
def advance(*, study: Study) -> list[TakenLook]:
    """Take each look whose round is complete, and return those. Anyone may call it at any time.

    A look is computed and its next round dealt without the lock. They are stored only if what
    they rest on has not changed.
    """
    taken: list[TakenLook] = []
    while look := study.rounds_state and _due_look(Study.objects.get(pk=study.pk)):
        study.refresh_from_db()
        grounds = _grounds(study, look)
        if _due_look(study) != look:  # on these very grounds, which may be newer
            continue
        found = _compute(study, look)
        goes_on = study.rounds_state == Study.Rounds.RUNNING and not found.decisive
        offered = dealing.offer_round(study, look.number + 2) if goes_on else Counter()
        with locked(study):
            study.refresh_from_db()
            if _is_still_due(study, look) and _grounds(study, look) == grounds:
                taken.append(_store(study, look, found))
                if study.rounds_state == Study.Rounds.RUNNING:
                    _go_on_or_stop(study, offered)
    return taken


def advance_in_turn(*, study: Study) -> list[TakenLook]:
    """For a command. A site that runs does it, or the two would undo each other's dealing."""
    if not (study.rounds_state and Worker.any_serves_the_site() and _due_look(study)):
        return advance(study=study)
    started = advance.start(study=study)
    while not has_ended(started, within=1):
        if not Worker.any_serves_the_site():
            task_steps.work_here(advance.about(study).unfinished())
    taken: list[TakenLook] = collect(started)
    study.refresh_from_db()
    return taken


def name_the_judge(*, study: Study, judge: str, by: Actor) -> None:
    with locked(study):
        if study.looks.exists():
            raise UserError(
                "The study has taken a checkpoint, so the judge in question cannot change."
            )
        if judge not in (names := listing.judge_names(study)):
            raise UserError(
                f"The study has no judge '{judge}'. It has: {', '.join(names) or 'none'}."
            )
        study.judge_in_question = judge
        study.save(update_fields=["judge_in_question"])
        record(study, by, f"Named {judge} as the judge in question")


def go_on_without_empty_places(*, study: Study, by: Actor) -> None:
    """Looks no longer wait for them. They stay free, like those of dropouts."""
    with locked(study):
        empty = study.places.filter(share__in=shares.never_taken(study).values("share"))
        if empty.update(awaited=False):
            record(study, by, "Chose not to wait for the places that no rater has taken")


def end_the_plan(*, study: Study, by: Actor) -> None:
    """No further look is taken, so the verdict stays provisional."""
    with locked(study):
        study.refresh_from_db()
        if study.rounds_state != Study.Rounds.RUNNING:
            raise UserError("This study has no planned rounds that are still running.")
        record(study, by, "Ended the planned rounds before a checkpoint had done so")
        _stop(study, Study.Rounds.ENDED)


def _due_look(study: Study) -> PlannedLook | None:
    look = readiness.next_look(study)
    return look if look and readiness.is_ready(study, look) else None


def _is_still_due(study: Study, look: PlannedLook) -> bool:
    """For a look whose grounds are the same. Reading the judge's scores again would take long."""
    return readiness.next_look(study) == look and not any(readiness.missing_ratings(study, look))


def _grounds(study: Study, look: PlannedLook) -> list[object]:
    """What the look and the next round rest on. Scores are compared as text, which is quick."""
    pairs, judge = readiness.pairs_of(study, look), readiness.judge_in_question(study)
    ratings = Rating.objects.filter(assignment__pair__in=pairs, assignment__rater__excluded_at=None)
    scores = listing.scores_of(study).filter(judge=judge, response__pair__in=pairs)
    as_text = Cast("scores", TextField())
    return [
        judge,
        list(shares.working_raters(study).order_by("pk").values_list("pk")),
        study.panel_size,
        *(list(each.order_by("pk").values_list("pk", as_text)) for each in (ratings, scores)),
    ]


def _compute(study: Study, look: PlannedLook) -> TakenLook:
    """In a study of failures, the judge's answers on all other responses weigh the labels."""
    from ratings.stats.analysis import look_at

    pairs, is_of_failures = readiness.pairs_of(study, look), bool(study.design.require)
    later = RatingTable(study, pairs=study.drawn_pairs.exclude(pk__in=pairs)).of_judges()
    others = chain(later, undrawn_rows(study)) if is_of_failures else ()
    rows = checked_rows(study, RatingTable(study, pairs=pairs), others).rows
    settings = settings_of(study, set(rows["rater"].unique()))
    reference = settings.reference if is_of_failures else ""
    settings = settings.model_copy(update={"look": look, "reference": reference})
    return look_at(rows, settings, readiness.judge_in_question(study))


def _store(study: Study, look: PlannedLook, found: TakenLook) -> TakenLook:
    study.judge_in_question = readiness.judge_in_question(study)
    study.save(update_fields=["judge_in_question"])
    found = found.model_copy(update={"recomputed": study.looks.filter(number=look.number).exists()})
    counted_raters = study.raters.filter(
        excluded_at=None,
        assignments__pair__in=readiness.pairs_of(study, look),
        assignments__version__gt=0,
    )
    stored = study.looks.create(
        number=look.number,
        finding=found.model_dump(mode="json"),
        raters=[rater.pseudonym for rater in counted_raters.distinct()],
    )
    record(
        study,
        SYSTEM,
        f"Took checkpoint {look.number}, on {counted(look.cases, 'case')}: {found.verdict}",
    )
    if django_settings.MEDLEY_SENDS_MAIL:
        tell_researchers.start(stored.pk)
    return found


@task("Mailing about a checkpoint", is_heavy=False, resumes=True)
def tell_researchers(look_id: int) -> None:
    for look in Look.objects.filter(pk=look_id):
        study = look.study
        team = [study.owner, *study.collaborators.all()]
        context = {
            "study": study,
            "look": TakenLook.model_validate(look.finding),
            "rounds": len(study.design.rounds),
            "address": django_settings.MEDLEY_URL + study.get_absolute_url(),
        }
        if to := sorted({user.email for user in team if user and user.is_active and user.email}):
            send("ratings/studies/look_mail.txt", context, to)


def _go_on_or_stop(study: Study, offered: Counter[int]) -> None:
    course = course_of(study)
    if course.last_look:
        record(study, SYSTEM, "Stopped the rounds")
        _stop(study, Study.Rounds.STOPPED)
        return
    were_busy = set(progress.unfinished_raters(study))
    dealing.ask_for_rounds(study, up_to=len(course.looks) + 2, offered=offered)
    workloads.deal_and_tell(study, but=were_busy)
    if study.judges.run_here().exists():
        running.score_new_cases.start(study=study)


def _stop(study: Study, state: str) -> None:
    expecting = study.raters.filter(status=Rater.Status.ACTIVE, has_share=True, finished_at=None)
    were_expecting = list(expecting)
    study.rounds_state, study.more_to_come = state, False
    study.save(update_fields=["rounds_state", "more_to_come"])
    rule.stop(study)
    for rater in were_expecting:
        mail.tell(rater, Mail.Kind.NO_MORE_WORK, f"Asked for no more from {rater}")
