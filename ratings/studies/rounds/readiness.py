"""Which look is next, and what it still waits for."""

from collections.abc import Iterator

from django.db.models import Count, Q, QuerySet

from benchmark.core.wording import counted
from benchmark.models import Call
from ratings.judges import listing
from ratings.judges.requests import JudgeRequest, requests_left
from ratings.models import Assignment, Pair, Response, Study
from ratings.reports.course import course_of
from ratings.stats.looks import PlannedLook
from ratings.work import shares

# Below this, a look would be spent on ratings that can give no verdict.
ENOUGH = 0.9


def next_look(study: Study) -> PlannedLook | None:
    """After a plan was ended, only a look that has been withdrawn is taken again."""
    course = course_of(study)
    number = len(course.looks) + 1
    is_owed = any(look.number == number for look in course.withdrawn_looks)
    if course.last_look or not (study.rounds_state == Study.Rounds.RUNNING or is_owed):
        return None
    return PlannedLook(plan=course.plan, number=number)


def pairs_of(study: Study, look: PlannedLook) -> QuerySet[Pair]:
    return study.pairs.filter(order__range=(1, look.cases))


def judge_in_question(study: Study) -> str:
    """The one that is named, or the only one. Nothing, if that leaves a choice."""
    if study.judge_in_question:
        return study.judge_in_question
    names = listing.judge_names(study)
    return names[0] if len(names) == 1 else ""


def is_ready(study: Study, look: PlannedLook) -> bool:
    return next(obstacles(study, look), None) is None


def obstacles(study: Study, look: PlannedLook) -> Iterator[str]:
    """In words, and the cheapest to find first."""
    yield from missing_ratings(study, look)
    yield from _of_the_judge(study, pairs_of(study, look))


def missing_ratings(study: Study, look: PlannedLook) -> Iterator[str]:
    pairs = pairs_of(study, look)
    first_time = study.assignments.planned().filter(pair__in=pairs, occasion=1)
    left = first_time.unrated()
    if by_raters := left.exclude(rater=None).count():
        is_shut = study.started_at and study.state != Study.State.OPEN
        need = ", who need the study to be open" if is_shut else ""
        yield f"{counted(by_raters, 'rating')} by the current raters{need}"
    if places := never_filled(study, look).values("share").distinct().count():
        yield f"{counted(places, 'place')} that no rater has taken"
    if not (by_raters or places):
        yield from _too_few_raters(pairs, look, least=1 if study.design.require else 2)


def never_filled(study: Study, look: PlannedLook) -> QuerySet[Assignment]:
    return shares.never_taken(study).filter(pair__in=pairs_of(study, look))


def _too_few_raters(pairs: QuerySet[Pair], look: PlannedLook, least: int) -> Iterator[str]:
    counts = Q(assignments__occasion=1, assignments__version__gt=0)
    counts &= Q(assignments__rater__excluded_at=None)
    enough = pairs.values("pk").annotate(n=Count("assignments", filter=counts)).filter(n__gte=least)
    if (found := enough.count()) < ENOUGH * look.cases:
        yield f"a {'second ' * (least > 1)}rater on {counted(look.cases - found, 'case')}"


def _of_the_judge(study: Study, pairs: QuerySet[Pair]) -> Iterator[str]:
    judge, names = judge_in_question(study), listing.judge_names(study)
    if judge not in names:
        missing = f"scores by {judge}" if judge else "a judge"
        yield "your choice of the judge in question" if names and not judge else missing
        return
    learned = study.judges.filter(name=judge).values_list("learned_from", flat=True).first()
    every, unscored = _requests(study, pairs.exclude(cluster__in=learned or ()), judge)
    parents = study.judges.fitted().filter(name=judge).values_list("parents", flat=True).first()
    jobs = study.judges.run_here().filter(name__in=parents or [judge]).values("job")
    under_way = Call.objects.filter(job__in=jobs, status__in=Call.OPEN).values_list(
        "key", flat=True
    )
    if (
        unscored & set(map(JudgeRequest.from_key, under_way))
        or len(unscored) > (1 - ENOUGH) * every
    ):
        yield f"{judge}, which has {counted(len(unscored), 'call')} left or failed"


def _requests(study: Study, pairs: QuerySet[Pair], judge: str) -> tuple[int, set[JudgeRequest]]:
    """How many things the judge is to be asked about these pairs, and those it has not answered."""
    scores = listing.scores_of(study).filter(judge=judge, response__pair__in=pairs)
    stored, asked = dict(scores.values_list("response", "scores")), study.asked_by_pair(pairs)
    responses = list(Response.objects.filter(pair__in=pairs).values_list("pk", "pair"))
    every = sum(len(list(requests_left(pk, asked[pair], ()))) for pk, pair in responses)
    left = {
        request
        for pk, pair in responses
        for request in requests_left(pk, asked[pair], stored.get(pk, ()))
    }
    # Imported votes may be in one order only.
    pair_of, compared = (
        dict(responses),
        {request.response_id for request in left if request.compares},
    )
    has_a_vote = {pair for pk, pair in responses if pk not in compared}
    is_run_here = study.judges.run_here().filter(name=judge).exists()
    return every, {
        request
        for request in left
        if is_run_here or not (request.compares and pair_of[request.response_id] in has_a_vote)
    }
