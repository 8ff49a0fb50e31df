"""The researcher's review of the blind: what is struck, what is suspect, and changing either."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from benchmark.core.batches import BATCH, batches_of
from benchmark.core.errors import UserError
from benchmark.core.material import Answer, Context
from benchmark.core.progress import in_step
from benchmark.core.striking.marking import marked, with_places_struck
from benchmark.core.striking.spans import CHOSEN, FIELD, REASONS, REMOVED, TELL, Span
from benchmark.core.wording import counted
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write
from ratings.core.tells import phrase_finder
from ratings.models import JudgeScore, MarkedSpan, Pair, Study
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.fixed_once_started import before_rating_starts
from ratings.studies import giveaways
from ratings.studies.span_rows import MAX_PHRASE, phrase_key, span_rows

JUDGED_BEFORE_THE_REVIEW = (
    "A judge scored some responses before the researcher changed which names are hidden in them."
)


@dataclass(frozen=True)
class Phrase:
    """The spans that have one text, whatever its capitals."""

    key: str
    text: str
    reason: str
    struck: int
    left: int

    @property
    def is_style(self) -> bool:
        return self.reason == REASONS[TELL]


def needs_review(study: Study) -> bool:
    is_unseen = not (study.blinding_reviewed_at or study.started_at) and study.spans.exists()
    return is_unseen or bool(study.state == Study.State.DRAFT and giveaways.unaccepted(study))


def phrases(study: Study) -> list[Phrase]:
    """Those that raters would still see come first, and then the commonest."""
    rows = study.spans.values_list("phrase").annotate(
        Min("text"),
        Min("reason"),
        hidden=Count("pk", filter=Q(struck=True)),
        left=Count("pk", filter=Q(struck=False)),
    )
    found = [
        Phrase(key, key if why in (FIELD, REMOVED) else text, REASONS[why], struck, left)
        for key, text, why, struck, left in rows
    ]
    return sorted(found, key=lambda each: (not each.left, -each.struck - each.left, each.key))


def spans_of(study: Study, phrase: str) -> QuerySet[MarkedSpan]:
    spans = study.spans.filter(phrase=phrase).select_related("pair", "response").order_by("pk")
    return spans.defer("pair__context", "pair__original", "response__answer", "response__original")


@task("Changing what is hidden", subject="study", resumes=True)
def decide(*, study: Study, spans: Q, strike: bool, by: Actor) -> int:
    """Strike these spans of the study, or show them again. Return how many changed."""
    with before_rating_starts(study):
        changing = study.spans.filter(spans, struck=not strike)
        flipped = dict(changing.values_list("pk", "pair"))
        strike_again(study, sorted(set(flipped.values())), flipped)
        if flipped:
            giveaways.shut_if_blind_is_broken(study, by)
            places = counted(len(flipped), "place")
            record(study, by, f"{'Struck' if strike else 'Kept'} {places} in the texts")
    return len(flipped)


@task("Changing what is hidden", subject="study", resumes=True)
def strike_phrase(*, study: Study, phrase: str, by: Actor) -> int:
    """Strike every use of any phrase, listed or not. Return in how many places."""
    check_phrases(study, strike=[phrase := phrase.strip()])
    with before_rating_starts(study):
        for batch in batches_to_write(list(_unlisted_uses(study, phrase, study.pairs.all()))):
            MarkedSpan.objects.bulk_create(batch)
    return decide(study=study, spans=Q(phrase=phrase_key(phrase)), strike=True, by=by)


def keep_phrase(*, study: Study, phrase: str, by: Actor) -> int:
    check_phrases(study, keep=[phrase])
    return decide(study=study, spans=Q(phrase=phrase_key(phrase)), strike=False, by=by)


def check_phrases(study: Study, *, strike: Sequence[str] = (), keep: Sequence[str] = ()) -> None:
    """Refuse one that the texts lack, before any is acted on."""

    def is_listed(phrase: str) -> bool:
        return study.spans.filter(phrase=phrase_key(phrase)).exists()

    for phrase in map(str.strip, strike):
        if not 2 <= len(phrase) <= MAX_PHRASE:
            raise UserError(f"A phrase to strike needs 2 to {MAX_PHRASE} characters.")
        if not (is_listed(phrase) or any(_unlisted_uses(study, phrase, study.pairs.all()))):
            raise UserError(f"No text of this study holds '{phrase}'.")
    for phrase in keep:
        if not (is_listed(phrase) or phrase_key(phrase) in map(phrase_key, strike)):
            raise UserError(f"'{phrase}' is not among the phrases that are struck or suspect.")


def repeat_decisions(
    study: Study, pairs: QuerySet[Pair], decided: Mapping[str, Phrase], *, strike_suspects: bool
) -> list[str]:
    """Treat new pairs, which no rater has seen, as the study's others. Return the new suspects."""
    always_struck = [each for each in decided.values() if not each.left]
    always_kept = [each.key for each in decided.values() if not each.struck]
    for phrase in (each for each in always_struck if each.reason == REASONS[CHOSEN]):
        MarkedSpan.objects.bulk_create(list(_unlisted_uses(study, phrase.text, pairs)), BATCH)
    spans = study.spans.filter(pair__in=pairs)
    spans.filter(phrase__in=[each.key for each in always_struck]).update(struck=True)
    undecided = spans.filter(struck=False).exclude(phrase__in=always_kept).exclude(reason=FIELD)
    suspects = sorted(set(undecided.values_list("text", flat=True)))
    if strike_suspects:
        undecided.update(struck=True)
    strike_again(study, sorted(set(spans.values_list("pair", flat=True))))
    return suspects


def mark_reviewed(*, study: Study, by: Actor) -> None:
    if Study.objects.filter(pk=study.pk, blinding_reviewed_at=None).update(
        blinding_reviewed_at=timezone.now()
    ):
        record(study, by, "Reviewed the blinding")


def _unlisted_uses(study: Study, phrase: str, pairs: QuerySet[Pair]) -> Iterator[MarkedSpan]:
    find = phrase_finder([phrase], CHOSEN)
    same = study.spans.filter(phrase=phrase_key(phrase))
    listed = set(same.values_list("pair", "response", "text_index", "start"))
    for pair in pairs.prefetch_related("responses").iterator(BATCH):
        found = [*span_rows(pair, marked(Context.from_json(pair.original or pair.context), find))]
        for each in pair.responses.all():
            found += span_rows(
                pair, marked(Answer.from_json(each.original or each.answer), find), each
            )
        for span in found:
            span.struck = False
            if (pair.pk, span.response_id, span.text_index, span.start) not in listed:
                yield span


def strike_again(study: Study, pair_ids: Sequence[int], flipped: Container[int] = ()) -> None:
    """Make what raters see from what was written and the spans that are struck.

    The spans `flipped` change their state first. No pair is stored until all have been checked.
    """

    def struck(ids: Sequence[int]) -> list[Pair]:
        pairs = list(study.pairs.filter(pk__in=ids).prefetch_related("responses", "spans"))
        for pair in pairs:
            for span in pair.spans.all():
                span.struck ^= span.pk in flipped
            _strike_pair(pair, study.mark)
        return pairs

    for ids in batches_of(pair_ids)[1:]:
        struck(ids)
    for ids in in_step("Changing the texts", batches_of(pair_ids)):
        pairs = struck(ids)
        with transaction.atomic():
            for pair in pairs:
                _save_texts(pair)
            spans = [span for pair in pairs for span in pair.spans.all() if span.pk in flipped]
            for state in (True, False):
                study.spans.filter(pk__in=[s.pk for s in spans if s.struck == state]).update(
                    struck=state
                )
            is_judged = JudgeScore.objects.filter(response__pair__in=ids).exists()
            if is_judged and JUDGED_BEFORE_THE_REVIEW not in study.caveats:
                study.caveats = [*study.caveats, JUDGED_BEFORE_THE_REVIEW]
                study.save(update_fields=["caveats"])


def _save_texts(pair: Pair) -> None:
    for response in pair.responses.all():
        response.save(update_fields=["original", "answer", "length"])
    pair.save(update_fields=["original", "context", "context_words", "response_words"])


def _strike_pair(pair: Pair, mark: str) -> None:
    def places(response_id: int | None) -> list[tuple[int, Span]]:
        struck = (s for s in pair.spans.all() if s.struck and s.response_id == response_id)
        return [(each.text_index, Span(each.start, each.end, each.reason)) for each in struck]

    pair.response_words = 0
    for response in pair.responses.all():
        response.original = response.original or response.answer
        answer = with_places_struck(Answer.from_json(response.original), places(response.pk), mark)
        if answer.is_empty and not Answer.from_json(response.original).is_empty:
            raise UserError(f"That would leave nothing of the response {response.key}.")
        response.answer, response.length = answer.to_json(), answer.words
        pair.response_words += answer.words
    pair.original = pair.original or pair.context
    context = with_places_struck(Context.from_json(pair.original), places(None), mark)
    pair.context, pair.context_words = context.to_json(), context.words
