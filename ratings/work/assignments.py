"""Rating: the next pair, drafts and submissions."""

from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, field

from django.db import transaction
from django.db.models import Count, F

from benchmark.core.errors import UserError
from ratings.core import quality
from ratings.core.sheet import Sheet
from ratings.models import Assignment, Pair, Rater, Rating, Study
from ratings.work import shares
from ratings.work.prepared import PreparedQuery, update_if

MAX_COMMENT = 10_000
_NEXT_CODE = PreparedQuery(
    lambda rater: (
        Assignment.objects.filter(rater=rater)
        .unrated()
        .order_by(F("share").asc(nulls_first=True), "position")
        .values_list("code")
    )
)
_COUNT = PreparedQuery(
    lambda rater: (
        Assignment.objects.filter(rater=rater)
        .without_training()
        .values("rater")
        .annotate(n=Count("pk"))
        .values_list("n")
    )
)


@dataclass(frozen=True)
class Entered:
    """What a rater's form holds. `entries` are by field name; `seconds` is the time so far."""

    entries: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""
    flag: str = ""
    seconds: float | None = None

    @property
    def fields(self) -> dict[str, str]:
        return {**self.entries, "comment": self.comment, "flag": self.flag}


@dataclass(frozen=True)
class Submitted:
    revised: bool
    next_code: str | None


class IncompleteError(UserError):
    def __init__(self, problems: Mapping[str, str]) -> None:
        count = len(problems)
        which = "1 score is" if count == 1 else f"{count} scores are"
        super().__init__(f"Not submitted: {which} missing or off the scale. The rest is kept.")
        self.problems = problems


class OvertakenError(UserError):
    def __init__(self, version: int) -> None:
        super().__init__(
            "Not submitted: since this page was opened, you have submitted other answers to it. "
            "Submit again to replace those with these, or reload the page to see them."
        )
        self.version = version


def is_confirmed(rater: Rater, rating: Rating) -> bool:
    """What a rater confirmed before reading the debrief stays as it is."""
    return rater.confirmed_at is not None and rating.created_at <= rater.confirmed_at


def sheet_for(study: Study, pair: Pair, *, flipped: bool = False) -> Sheet:
    return Sheet.of(study.asked(pair), study.rubric.levels, responses=pair.size, flipped=flipped)


def sheet_of(rater: Rater, assignment: Assignment) -> Sheet:
    sheet = sheet_for(rater.study, assignment.pair, flipped=assignment.flipped)
    if assignment.attention_check and not assignment.version:
        return sheet.with_attention_check(int(assignment.code, 16))
    return sheet


def next_code(rater: Rater) -> str | None:
    """The code of the first assignment that is not rated, training first. None if excluded."""
    found = None if rater.excluded_at else _NEXT_CODE.first(rater.pk)
    return found[0] if found else None


def count_of(rater: Rater) -> int:
    """Their assignments, without training."""
    found = _COUNT.first(rater.pk)
    return found[0] if found else 0


def entered_so_far(assignment: Assignment, sheet: Sheet) -> Entered:
    """The draft, or else the latest submission."""
    return Entered(**assignment.draft) if assignment.draft else _submitted(assignment, sheet)


def save_draft(
    *, rater: Rater, assignment: Assignment, entered: Entered, only: Container[str] | None = None
) -> bool:
    """Add to the draft. False if a submission came first.

    `only` names the fields that the rater changed, so that an older tab undoes nothing newer.
    """
    sheet = sheet_of(rater, assignment)
    changes = {k: v for k, v in entered.fields.items() if only is None or k in only}
    with transaction.atomic():
        own = Assignment.with_offers.filter(rater=rater)
        unchanged = own.filter(pk=assignment.pk, version=assignment.version)
        stored = unchanged.select_for_update(no_key=True).values_list("draft", flat=True).first()
        if stored is None:
            return False
        submitted = _submitted(assignment, sheet)
        earlier = Entered(**stored) if stored else submitted
        fields = earlier.fields | changes
        draft = Entered(
            entries=sheet.worth_keeping(fields),
            comment=fields["comment"][:MAX_COMMENT],
            flag=fields["flag"],
            seconds=max(entered.seconds or 0, earlier.seconds or 0) or None,
        )
        changes_nothing = assignment.version and (
            rater.has_confirmed or draft.fields == submitted.fields
        )
        unchanged.update(draft={} if changes_nothing else asdict(draft))
    return True


def discard_draft(*, rater: Rater, assignment: Assignment) -> None:
    """Go back to what was submitted."""
    rater.assignments.rated().filter(pk=assignment.pk).update(draft={})


def _submitted(assignment: Assignment, sheet: Sheet) -> Entered:
    if not assignment.version:
        return Entered()
    latest = assignment.ratings.get(version=assignment.version)
    return Entered(sheet.entries(latest.scores), latest.comment, latest.flag)


def store_rating(
    *,
    rater: Rater,
    assignment: Assignment,
    entered: Entered,
    skip: bool = False,
    seen_version: int | None = None,
) -> Submitted:
    """Store a new version, unless it says the same as the latest.

    `seen_version` is the one that the rater's page showed. A later one is not replaced unasked.
    """
    rating = _checked_rating(rater, assignment, entered, skip)
    with transaction.atomic():
        is_active = update_if(  # which also locks the rater's row
            Rater, {"active_at": rating.created_at}, id=rater.pk, status=Rater.Status.ACTIVE
        )
        if not is_active:
            raise UserError("Your part in this study has ended, so this could not be stored.")
        rated = {"version": 1, "draft": {}, "listed": True}
        if not update_if(Assignment, rated, id=assignment.pk, version=0):
            return Submitted(_revise(rater, assignment, rating, seen_version), next_code(rater))
        rating.version = 1
        rating.save()
        if (following := next_code(rater)) is None and not assignment.is_training:
            _note_the_end(rater, rating)
    return Submitted(revised=False, next_code=following)


def _note_the_end(rater: Rater, rating: Rating) -> None:
    """With a round still to come, the rater only waits."""
    is_needed = rater.route not in shares.FIXED_TASKS and not rater.excluded_at
    if not (is_needed and Study.objects.filter(pk=rater.study_id, more_to_come=True).exists()):
        Rater.objects.filter(pk=rater.pk).update(finished_at=rating.created_at)


def _revise(rater: Rater, assignment: Assignment, rating: Rating, seen_version: int | None) -> bool:
    latest = assignment.ratings.latest("version")
    is_new = not (assignment.is_training or _says_the_same(latest, rating))
    if is_new and is_confirmed(rater, latest):
        raise UserError("You have confirmed your ratings, so this one can no longer change.")
    if is_new and seen_version not in (None, latest.version):
        raise OvertakenError(latest.version)
    if is_new:
        rating.version = latest.version + 1
        rating.save()
    version = rating.version if is_new else latest.version
    Assignment.objects.filter(pk=assignment.pk).update(version=version, draft={})
    return is_new


def _checked_rating(rater: Rater, assignment: Assignment, entered: Entered, skip: bool) -> Rating:
    if len(entered.comment) > MAX_COMMENT:
        raise UserError(f"Not submitted: a comment can have {MAX_COMMENT:,} characters at most.")
    rating = Rating(
        assignment=assignment, comment=entered.comment, flag=entered.flag, seconds=entered.seconds
    )
    if skip:
        if not entered.flag or assignment.is_training:
            raise UserError("To skip this one, choose what is wrong with it under Comment or flag.")
        rating.scores, rating.skipped = {}, True
        return rating
    sheet = sheet_of(rater, assignment)
    if problems := sheet.problems(entered.entries):
        raise IncompleteError(problems)
    rating.scores = sheet.scores(entered.entries)
    rating.attention_passed = sheet.attention_passed(entered.entries)
    rating.uniform = quality.is_uniform(sheet.without_texts(rating.scores))
    rating.hurried = quality.is_hurried(
        seconds=entered.seconds,
        response_words=assignment.pair.response_words,
        scores=len(sheet.fields),
    )
    return rating


def _says_the_same(one: Rating, other: Rating) -> bool:
    return (one.scores, one.comment, one.flag) == (other.scores, other.comment, other.flag)
