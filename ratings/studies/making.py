"""Making, copying and finding a study."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from itertools import chain, count

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmark.core.errors import SettingError, UserError
from benchmark.core.progress import begin_storing
from benchmark.models import Call, Job, StoredImage
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write
from ratings.core.design import BALANCED, PROPORTIONAL
from ratings.core.fitting import check_pool
from ratings.core.pool import OWN_TABLE, Pool
from ratings.core.spec import StudySpec, parse_spec
from ratings.judges import listing, strata
from ratings.models import Guidance, Study
from ratings.models.study import random_code
from ratings.raters.imported_ratings import IMPORTED_CAVEAT
from ratings.safeguards.audit_log import record
from ratings.safeguards.erasure import personal_data_erased
from ratings.studies import freezing, giveaways, training_examples
from ratings.studies.changing import State
from ratings.studies.consent import add_consent, current_consent
from ratings.studies.dealing import apply_design

_ABANDONED_AFTER = timedelta(hours=6)
_TAKEN = "The {slug} {given} is taken by another study."
AFTER_THE_DEBRIEF = (
    "The study grew after some raters had read its debrief, so they knew its aim for their later "
    "ratings."
)
_NOT_COPIED = (
    "code",
    "follows",
    "follows_as",
    "removed_judges",
    "gaps_dealt_at",
    "draw_state",
    "is_being_changed",
)
_KEPT_AS_GIVEN = {
    *("slug", "title", "margin", "holdout", "purpose", "who_qualifies", "payment", "contact"),
    *("instructions", "debrief", "applications", "plain_text", "reference", "question"),
}


def create_study(
    *, pool: Pool, spec: StudySpec, owner: User | None = None, state: str = State.OPEN
) -> Study:
    """Freeze the pool, draw the pairs and deal the shares. On an error nothing is stored.

    A study with a giveaway stays a draft.
    """
    with being_made(pool=pool, spec=spec, owner=owner, state=state) as study:
        return study


@contextmanager
def being_made(
    *, pool: Pool, spec: StudySpec, owner: User | None, state: str, dry_run: bool = False
) -> Iterator[Study]:
    """The whole study, still unseen. A dry run discards it, as does an exception from the block."""
    pool = pool.with_tells()
    study = unstored_study(pool, spec)
    study.owner, design = owner, study.design
    with unseen(study) as reveal:
        freezing.store_images(study, pool.images)
        freezing.freeze(study, pool.pairs)
        listing.add_missing_rows(study)
        apply_design(study, design)
        add_consent(study, spec.consent, spec.ethics_reference, spec.retention, spec.share_words)
        if spec.training != "none":
            training_examples.add_examples(
                study=study, qualification=spec.training == "qualification"
            )
        if giveaways.unaccepted(study):
            state = State.DRAFT
        elif study.awaits_its_draw and state == State.OPEN:
            state, study.draw_state = State.DRAFT, Study.Draw.AWAITED_TO_OPEN
            study.save(update_fields=["draw_state"])
        record(study, owner, f"Made the study, as {state}")
        yield study
        if not dry_run:
            reveal(state)


def unstored_study(pool: Pool, spec: StudySpec) -> Study:
    """With its design, once the pairs and the name have been checked."""
    freezing.check_pairs(pool.pairs)
    check_pool(pool)
    if Study.objects.filter(slug=spec.slug).exists():
        raise SettingError(_TAKEN, given=spec.slug)
    design = spec.settle(
        domains=[pair.domain for pair in pool.pairs],
        cases=[pair.cluster or pair.key for pair in pool.pairs],
        default_pairs=pool.default_pairs,
        default_draw=PROPORTIONAL if pool.pairing in OWN_TABLE else BALANCED,
    )
    is_paired = any(len(pair.responses) == 2 for pair in pool.pairs)
    strata.check_design(design, pool.rubric, is_paired=is_paired)
    return Study(
        **spec.model_dump(include=_KEPT_AS_GIVEN),
        screening_json=[question.model_dump(mode="json") for question in spec.screening],
        design_json=json.loads(json.dumps(asdict(design))),
        judge_in_question=spec.judge,
        rubric_json=pool.rubric.model_dump(mode="json"),
        pairing=pool.pairing,
        source=dict(pool.source),
        caveats=list(pool.caveats),
        hidden_names=list(pool.hidden_names),
        mark=pool.mark,
        at_random=pool.at_random,
        scripted=pool.scripted,
        paired=is_paired,
        domains=sorted({pair.domain for pair in pool.pairs} - {""}),
    )


@contextmanager
def unseen(study: Study) -> Iterator[Callable[..., None]]:
    """Store it bit by bit under another slug. One long transaction would hold up every rater.

    It is discarded, unless the block reveals it with the function that it gets.
    """
    slug = study.slug
    if Study.objects.filter(slug=slug).exists():
        raise SettingError(_TAKEN, given=slug)
    study.slug, study.state, study.is_being_made = _hidden_slug(study), State.DRAFT, True
    study.save()

    def reveal(state: str = State.DRAFT) -> None:
        begin_storing()
        study.slug, study.state, study.is_being_made = slug, state, False
        try:
            with transaction.atomic():
                study.save(update_fields=["slug", "state", "is_being_made", "follows"])
        except IntegrityError as error:
            raise SettingError(_TAKEN, given=slug) from error

    try:
        yield reveal
    finally:
        if not transaction.get_connection().needs_rollback:
            discard(Study.objects.filter(pk=study.pk, is_being_made=True))


def hide_for_good(study: Study) -> None:
    """Give up its names and its links to other studies, so that it only waits to be discarded."""
    study.sequels.update(follows=None)
    Study.objects.filter(pk=study.pk).update(
        slug=_hidden_slug(study),
        code=random_code(),
        state=State.DRAFT,
        rounds_state=Study.Rounds.NONE,
        follows=None,
        is_being_made=True,
        created_at=timezone.now() - _ABANDONED_AFTER,  # if we die, a chore finishes it
    )


def _hidden_slug(study: Study) -> str:
    return f"making-{study.code}"


def abandoned() -> QuerySet[Study]:
    """What a process left behind that died while it made or deleted a study."""
    return Study.objects.filter(
        is_being_made=True, created_at__lt=timezone.now() - _ABANDONED_AFTER
    )


@task("Clearing away unfinished studies", resumes=True)
def discard_abandoned() -> None:
    discard(abandoned())
    personal_data_erased.send(sender=Study, keep_backups=True)


def discard(studies: QuerySet[Study]) -> None:
    for study in studies:
        images = list(study.images.values_list("pk", flat=True))
        jobs = list(study.judges.exclude(job=None).values_list("job", flat=True))
        jobs += Guidance.objects.filter(judge__study=study).values_list("job", flat=True)
        for batch in batches_to_write(
            list(Call.objects.filter(job__in=jobs).values_list("pk", flat=True))
        ):
            Call.objects.filter(pk__in=batch).delete()
        pairs = list(study.pairs.values_list("pk", flat=True))
        for batch in batches_to_write(pairs):
            study.pairs.filter(pk__in=batch).delete()
        study.delete()
        Job.objects.filter(pk__in=jobs).delete()
        StoredImage.objects.filter(pk__in=images, studies=None).only("pk").delete()


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.filter(is_being_made=False).values_list("slug", flat=True)[:10])
    raise UserError(
        f"There is no study '{slug}'. " + (f"Known: {known}." if known else "None yet.")
    )


def free_slug(wanted: str) -> str:
    """That one, or the first like it that no study has."""
    stem = wanted[-55:]
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(
        slug for slug in chain([stem], (f"{stem}-{n}" for n in count(2))) if slug not in taken
    )


@task("Copying a study", subject="study")
def copy_study(*, study: Study, slug: str, owner: User | None) -> Study:
    """A draft with the same material, design and texts, and no raters or ratings."""
    at_first = _marks_of_change(study)
    copy = unsaved_copy(study, slug, owner)
    with unseen(copy) as reveal:
        copy_consent(study, copy)
        freezing.copy_pairs(study, copy)
        if _marks_of_change(study) != at_first:
            raise UserError(
                f"The study {study.slug} was changed or deleted meanwhile, so no copy was made."
            )
        apply_design(copy, copy.design)
        record(copy, owner, f"Made the study, as a copy of {study.slug}")
        reveal()
    return copy


def _marks_of_change(study: Study) -> list[object]:
    """A copy is read in batches and with no lock, so it could mix two states of the study."""
    stored = Study.objects.filter(pk=study.pk).values("code", "rubric_json", "design_json")
    struck = study.spans.filter(struck=True).order_by("pk").values_list("pk", flat=True)
    return [stored.first(), study.pairs.count(), list(struck)]


def copy_consent(study: Study, copy: Study) -> None:
    add_consent(copy, **current_consent(study).terms)


def title_after(study: Study, kind: str) -> str:
    """For a study that is made from this one, such as "Pilot (copy 2)"."""
    stem = re.sub(rf" \({kind}(?: \d+)?\)$", "", study.title)[:170]
    taken = set(Study.objects.filter(title__startswith=stem).values_list("title", flat=True))
    titles = (f"{stem} ({kind}{f' {number}' * (number > 1)})" for number in count(1))
    return next(each for each in titles if each not in taken)


def unsaved_copy(study: Study, slug: str, owner: User | None, kind: str = "copy") -> Study:
    copy = Study.objects.get(pk=study.pk)
    copy.title = title_after(study, kind)
    copy.pk, copy.slug, copy.owner = None, parse_spec({"slug": slug}).slug, owner
    copy.state, copy.created_at, copy.started_at = State.DRAFT, timezone.now(), None
    for field in Study._meta.fields:
        if field.name in _NOT_COPIED or field.name.startswith("prolific_"):
            setattr(copy, field.name, field.get_default())
    copy.simulated, copy.archived, copy.consent_version = False, False, 0
    its_history = (IMPORTED_CAVEAT, AFTER_THE_DEBRIEF)
    copy.caveats = [caveat for caveat in copy.caveats if caveat not in its_history]
    return copy
