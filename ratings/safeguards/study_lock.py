"""The study's lock: changes to who rates what are made one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from benchmark.core.errors import UserError
from ratings.models import Study


class StudyDeletedError(UserError, Study.DoesNotExist):
    pass


@contextmanager
def locked(study: Study) -> Iterator[None]:
    """A study that is being deleted has another code, and so does not exist."""
    with transaction.atomic():
        own = Study.objects.filter(pk=study.pk, code=study.code)
        if not list(own.order_by().select_for_update(no_key=True).values("pk")):
            raise StudyDeletedError("The study has just been deleted.")
        yield
