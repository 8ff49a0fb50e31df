"""The rating page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from benchmark.core.errors import UserError
from ratings.core.blinding import Display, PairView, pair_view
from ratings.core.sheet import Sheet, field_name
from ratings.models import Assignment, Pair, Rater, Rating, Study
from ratings.raters import prolific, submitting
from ratings.raters.journey import Stage, stage_of
from ratings.studies.rounds import looking
from ratings.views.access import blinded, for_raters, is_from_our_script, rater_page, refuse
from ratings.views.displaying import TEXT_CHOICES, display_for, remember_text_choice
from ratings.views.rating_form import (
    changed_fields,
    opening_time,
    read_form,
    seen_version,
    shown_fields,
)
from ratings.work import assignments
from ratings.work.assignments import Entered, IncompleteError, OvertakenError
from ratings.work.prepared import Lookup
from ratings.work.shown_pairs import ShownPair, shown_once_started

# A rater in the middle of a pair when the study stops, or its consent changes, loses nothing.
MAY_SAVE = (Stage.RATING, Stage.PAUSED, Stage.CLOSED, Stage.CONSENT)
_ASSIGNMENTS = Lookup(Assignment.with_offers.all(), "code")

NOT_YOURS = "This is no longer yours to rate. Your personal link leads to your next one."
OVERTAKEN = "Not saved as a draft: you have submitted this in another tab. Reload to see that."


@dataclass(frozen=True)
class FeedbackRow:
    heading: str
    cells: tuple[tuple[str, str], ...]  # for each side, the rater's score and the key's


@for_raters(*MAY_SAVE)
def pair(request: HttpRequest, rater: Rater, assignment_code: str) -> HttpResponse:
    if (assignment := _own(rater, assignment_code)) is None:
        return refuse(request, NOT_YOURS, study=rater.study, status=404)
    if request.method != "POST":
        is_asked = assignment.version or (assignment.listed and not rater.excluded_at)
        may_rate = is_asked and stage_of(rater) == Stage.RATING
        return _show(request, rater, assignment) if may_rate else _onwards(rater)
    response = _act(request, rater, assignment)
    if is_from_our_script(request) and response.has_header("Location"):
        answer = JsonResponse({"next": response["Location"]})
        answer.cookies = response.cookies
        return answer
    return response


@for_raters(*MAY_SAVE)
@require_POST
def draft(request: HttpRequest, rater: Rater, assignment_code: str) -> HttpResponse:
    if (assignment := _own(rater, assignment_code)) is None:
        return refuse(request, NOT_YOURS, study=rater.study, status=404)
    if not _save_draft(request, rater, assignment):
        return JsonResponse({"error": OVERTAKEN}, status=409)
    return HttpResponse(status=204)


def _act(request: HttpRequest, rater: Rater, assignment: Assignment) -> HttpResponse:
    action, here = request.POST.get("action"), redirect(request.path)
    if stage_of(rater) != Stage.RATING:
        if _save_draft(request, rater, assignment):
            messages.warning(request, "Your scores are kept as a draft, and are not submitted.")
        return _onwards(rater)
    if action == "discard":
        assignments.discard_draft(rater=rater, assignment=assignment)
        return here
    if action not in ("save", "pause", *TEXT_CHOICES):
        return _submit(request, rater, assignment, skip=action == "skip")
    _save_changes(request, rater, assignment)
    if action in TEXT_CHOICES:
        return remember_text_choice(here, action)
    return redirect("ratings:own_work", rater.code) if action == "pause" else here


def _save_draft(request: HttpRequest, rater: Rater, assignment: Assignment) -> bool:
    """A save that the rater did not ask for is refused if a submission has overtaken it."""
    is_current = seen_version(request) in (None, assignment.version)
    return is_current and _save_changes(request, rater, assignment)


def _save_changes(request: HttpRequest, rater: Rater, assignment: Assignment) -> bool:
    prolific.note_activity(rater)
    return assignments.save_draft(
        rater=rater, assignment=assignment, entered=read_form(request), only=changed_fields(request)
    )


def view_of(
    shown: ShownPair,
    sheet: Sheet,
    display: Display,
    entries: Mapping[str, str] | None = None,
    problems: Mapping[str, str] | None = None,
) -> PairView:
    if not shown.images:  # the address would keep raters from sharing what is rendered
        display = replace(display, images="")
    return pair_view(shown.context, shown.answers, sheet, entries or {}, problems or {}, display)


def _own(rater: Rater, code: str) -> Assignment | None:
    """An assignment's code is given out only after its rater has started."""
    assignment = _ASSIGNMENTS.find(code)
    if assignment is None or assignment.rater_id != rater.pk:
        return None
    assignment.pair = _shown(rater, assignment).pair
    return assignment


def _shown(rater: Rater, assignment: Assignment) -> ShownPair:
    return shown_once_started(rater.study.code, assignment.pair_id)


def _onwards(rater: Rater) -> HttpResponse:
    return redirect("ratings:rate", rater.code)


def _submit(
    request: HttpRequest, rater: Rater, assignment: Assignment, *, skip: bool
) -> HttpResponse:
    entered = read_form(request)
    try:
        submitted = submitting.submit(
            rater=rater,
            assignment=assignment,
            entered=entered,
            skip=skip,
            seen_version=seen_version(request),
        )
    except UserError as error:
        _save_draft(request, rater, assignment)
        return _refused(request, rater, assignment, entered, error)
    if assignment.pair.kind == Pair.Kind.PRACTICE:
        return redirect(request.path)
    if rater.study.rounds_state == Study.Rounds.RUNNING:
        looking.start_if_due(rater.study)
    if submitted.revised:
        news = f"Your change to {rater.study.noun} {assignment.position} is saved."
        messages.success(request, news)
    if assignment.is_training and Rater.objects.filter(pk=rater.pk, qualified_at__isnull=False):
        messages.success(request, "You have passed the qualification. The study begins here.")
    if not assignment.is_training and submitted.next_code:
        return redirect("ratings:pair", rater.code, submitted.next_code)
    return _onwards(rater)


def _refused(
    request: HttpRequest, rater: Rater, assignment: Assignment, entered: Entered, error: UserError
) -> HttpResponse:
    """Only a rater who was told of a later submission gets its version, and can replace it."""
    version = error.version if isinstance(error, OvertakenError) else seen_version(request)
    if is_from_our_script(request):
        return JsonResponse({"error": str(error), "version": version}, status=422)
    return _form(request, rater, assignment, entered, error, version)


def _show(request: HttpRequest, rater: Rater, assignment: Assignment) -> HttpResponse:
    sheet = assignments.sheet_of(rater, assignment)
    entered = assignments.entered_so_far(assignment, sheet)
    if not (assignment.is_training and assignment.version):
        return _form(request, rater, assignment, entered)
    if assignment.pair.kind != Pair.Kind.PRACTICE:
        return _onwards(rater)
    return _feedback(request, rater, assignment, sheet)


def _form(
    request: HttpRequest,
    rater: Rater,
    assignment: Assignment,
    entered: Entered,
    error: UserError | None = None,
    version: int | None = None,
) -> HttpResponse:
    study, sheet = rater.study, assignments.sheet_of(rater, assignment)
    problems = error.problems if isinstance(error, IncompleteError) else None
    entered = replace(entered, entries=sheet.worth_keeping(entered.entries))
    total = max(assignments.count_of(rater), assignment.position)
    training = assignment.pair.kind if assignment.is_training else ""
    return rater_page(
        request,
        study,
        "work/pair",
        pair=view_of(
            _shown(rater, assignment), sheet, _display(request, rater), entered.entries, problems
        ),
        heading=training.capitalize()
        or f"{study.noun.capitalize()} {assignment.position} of {total}",
        done=0 if training else assignment.position - 1,
        total=total,
        training=training,
        second_try=bool(training) and assignment.occasion > 1,
        version=assignment.version if version is None else version,
        shown=shown_fields(entered),
        saved=_state_in_words(assignment, entered),
        comment=entered.comment,
        flag=entered.flag,
        flags=Rating.Flag.choices,
        error=str(error or ""),
        opened=opening_time(entered.seconds),
        draft_address=reverse("ratings:draft", args=[rater.code, assignment.code]),
    )


def _state_in_words(assignment: Assignment, entered: Entered) -> str:
    if assignment.draft and (assignment.version or entered.entries or entered.comment):
        return "Draft saved"
    return "Submitted" if assignment.version else ""


def _display(request: HttpRequest, rater: Rater) -> Display:
    return display_for(request, rater.study, images=f"{request.path}images/")


def _feedback(
    request: HttpRequest, rater: Rater, assignment: Assignment, sheet: Sheet
) -> HttpResponse:
    pair, given = assignment.pair, assignment.ratings.get(version=assignment.version).scores
    rows = list(_feedback_rows(sheet, sheet.entries(given), sheet.entries(pair.answer_key)))
    feedback = blinded(rater.study, pair.feedback)
    view = view_of(_shown(rater, assignment), sheet, _display(request, rater))
    return rater_page(
        request,
        rater.study,
        "work/feedback",
        pair=view,
        rows=rows,
        feedback=feedback,
        heading="Practice",
    )


def _feedback_rows(
    sheet: Sheet, given: Mapping[str, str], wanted: Mapping[str, str]
) -> Iterator[FeedbackRow]:
    for asked in sheet.questions:
        captions = {choice.value: choice.caption for choice in asked.answers.choices}
        names = [field_name(side, asked) for side, _ in sheet.places_of(asked)]
        both = [(given.get(name, ""), wanted.get(name, "")) for name in names]
        cells = tuple((captions.get(own, own), captions.get(key, key)) for own, key in both)
        if asked.answers.is_scored:
            yield FeedbackRow(asked.entry_text if asked.entry else asked.heading, cells)
