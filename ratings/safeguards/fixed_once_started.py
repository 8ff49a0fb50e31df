"""Once a rater has started, what a study shows and asks cannot change."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from benchmark.core.errors import UserError
from ratings.models import Study
from ratings.safeguards.study_lock import locked

_being_changed = ContextVar[int | None]("being_changed", default=None)


def require_not_started(study: Study) -> None:
    study.refresh_from_db(fields=["started_at"])
    if study.started_at:
        raise UserError("Rating has started, so this cannot change. Copy the study to change it.")


@contextmanager
def before_rating_starts(study: Study) -> Iterator[None]:
    """Keep raters from beginning while the block changes the study in several transactions.

    A block that is cut off keeps them out until it has been run again. One that raises a
    `UserError` must have left the study whole. Blocks may be nested.
    """
    if _being_changed.get() == study.pk:
        yield
        return
    own = Study.objects.filter(pk=study.pk)
    with locked(study):
        require_not_started(study)
        was_cut_off = own.filter(is_being_changed=True).exists()
        own.update(is_being_changed=True)
    outer = _being_changed.set(study.pk)
    try:
        yield
    except UserError:
        own.update(is_being_changed=was_cut_off)
        raise
    finally:
        _being_changed.reset(outer)
    own.update(is_being_changed=False)
