"""The study's lock: changes to who rates what are made one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from ratings.models import Study


@contextmanager
def locked(study: Study) -> Iterator[None]:
    """A study that is being deleted has another code, and so does not exist."""
    with transaction.atomic():
        Study.objects.select_for_update(no_key=True).values("pk").get(pk=study.pk, code=study.code)
        yield
