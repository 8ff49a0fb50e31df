"""The list of what is struck and suspect in a study, for the terminal."""

from collections.abc import Iterator

from ratings.models import MarkedSpan, Study
from ratings.studies import blinding_review

SPANS_A_PHRASE, PHRASES = 5, 40


def blinding_lines(study: Study, *, everything: bool) -> Iterator[str]:
    phrases = blinding_review.phrases(study)
    for phrase in phrases if everything else phrases[:PHRASES]:
        counts = f"struck {phrase.struck}, left for raters to see {phrase.left}"
        yield f"{_printable(phrase.text)}: {counts} ({phrase.reason})"
        spans = blinding_review.spans_of(study, phrase.key)
        yield from map(_line, spans if everything else spans[:SPANS_A_PHRASE])
    is_cut = len(phrases) > PHRASES or any(p.struck + p.left > SPANS_A_PHRASE for p in phrases)
    if is_cut and not everything:
        yield f"There are more. To list them all: medley study blinding {study.slug}"
    yield from map(_printable, blinding_review.warnings_about_the_mark(study))


def _line(span: MarkedSpan) -> str:
    state, where = "struck " if span.struck else "suspect", span.response or span.pair
    return _printable(f"  {state}  {where.key}: {span.before}«{span.text}»{span.after}")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
