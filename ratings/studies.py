"""Making a study, and changing it."""

import json
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmark.core.errors import UserError
from benchmark.core.resources import DATA_DIR
from ratings import freezing, shares, training
from ratings.audit_log import Actor, record
from ratings.core.allocation import plan
from ratings.core.design import Design, DesignChoices
from ratings.core.pool import Pool
from ratings.core.spec import StudySpec, parse_spec
from ratings.models import ConsentVersion, Item, Study

State = Study.State
NEXT_STATES: dict[str, tuple[str, ...]] = {
    State.DRAFT: (State.OPEN,),
    State.OPEN: (State.PAUSED, State.CLOSED),
    State.PAUSED: (State.OPEN, State.CLOSED),
    State.CLOSED: (State.OPEN,),
}
_KEPT_AS_GIVEN = {
    *("slug", "title", "margin", "holdout", "purpose", "who_qualifies", "payment", "contact"),
    *("instructions", "debrief", "applications"),
}


def create_study(
    *, pool: Pool, spec: StudySpec, owner: User | None = None, state: str = State.OPEN
) -> Study:
    """Freeze the pool, draw the pairs and deal the shares. On an error nothing is stored."""
    freezing.check_items(pool.items)
    design = spec.settle(
        domains=[item.domain for item in pool.items], default_pairs=pool.default_pairs
    )
    study = Study(
        **spec.model_dump(include=_KEPT_AS_GIVEN),
        screening_json=[question.model_dump(mode="json") for question in spec.screening],
        state=state,
        owner=owner,
        rubric_json=pool.rubric.model_dump(mode="json"),
        pairing=pool.pairing,
        source=dict(pool.source),
        caveats=list(pool.caveats),
        hidden_names=list(pool.hidden_names),
        at_random=pool.at_random,
        scripted=pool.scripted,
        paired=any(len(item.responses) == 2 for item in pool.items),
        domains=sorted({item.domain for item in pool.items} - {""}),
    )
    with transaction.atomic():
        _insert(study)
        freezing.freeze(study, pool.items)
        _apply_design(study, design)
        _add_consent(study, spec.consent, spec.ethics_reference, spec.retention)
        if spec.training != "none":
            training.add_examples(study=study, qualification=spec.training == "qualification")
        record(study, owner, f"Made the study, as {state}")
    return study


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)[:10])
    raise UserError(
        f"There is no study '{slug}'. " + (f"Known: {known}." if known else "None yet.")
    )


def copy_study(*, study: Study, slug: str, owner: User | None) -> Study:
    """A draft with the same material, design and texts, and no raters or ratings."""
    copy = Study.objects.get(pk=study.pk)
    copy.pk, copy.slug, copy.owner = None, parse_spec({"slug": slug}).slug, owner
    copy.state, copy.created_at, copy.started_at = State.DRAFT, timezone.now(), None
    for field in Study._meta.fields:
        if field.name == "code" or field.name.startswith("prolific_"):
            setattr(copy, field.name, field.get_default())
    copy.simulated, copy.consent_version = False, 0
    consent = current_consent(study)
    with transaction.atomic():
        _insert(copy)
        freezing.copy_items(study, copy)
        _apply_design(copy, study.design)
        _add_consent(copy, consent.text, consent.ethics_reference, consent.retention)
        record(copy, owner, f"Made the study, as a copy of {study.slug}")
    return copy


def change_design(*, study: Study, choices: DesignChoices, margin: float, by: Actor) -> None:
    """Draw and deal again. The margin belongs here: it must be declared before any rating."""
    with shares.locked(study):
        training.require_not_started(study)
        study.margin = margin
        study.save(update_fields=["margin"])
        domains = list(_drawable(study).values_list("domain", flat=True))
        _apply_design(study, choices.settle(domains=domains))
        training.check_answer_keys(study)
        settings = ", ".join(f"{key} {value}" for key, value in study.design_json.items())
        record(study, by, f"Changed the design: {settings}, margin {margin}")


def change_state(*, study: Study, state: str, by: Actor) -> None:
    if state == study.state:
        return
    if state not in NEXT_STATES[study.state]:
        raise UserError(f"A study that is {study.state} cannot become '{state}'.")
    with transaction.atomic():
        record(study, by, f"Changed the state from {study.state} to {state}")
        study.state = state
        study.save(update_fields=["state"])


def change_settings(*, study: Study, changes: dict[str, Any], by: Actor) -> None:
    """For what may change at any time: texts, screening and the ways in."""
    if not changes:
        return
    for field, value in changes.items():
        setattr(study, field, value)
    with transaction.atomic():
        study.save(update_fields=list(changes))
        names = (field.removesuffix("_json").replace("_", " ") for field in changes)
        record(study, by, f"Changed {', '.join(names)}")


def current_consent(study: Study) -> ConsentVersion:
    return study.consent_versions.get(number=study.consent_version)


def change_consent(
    *, study: Study, text: str, ethics_reference: str, retention: str, by: Actor
) -> None:
    """A change makes a new version, to which every rater must agree before they go on."""
    with shares.locked(study):
        study.refresh_from_db(fields=["consent_version"])
        now = current_consent(study)
        if (text, ethics_reference, retention) != (now.text, now.ethics_reference, now.retention):
            _add_consent(study, text, ethics_reference, retention)
            record(study, by, f"Changed the consent to version {study.consent_version}")


def add_collaborator(*, study: Study, username: str, by: Actor) -> None:
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise UserError(f"No researcher signs in as '{username}'. An administrator can add them.")
    study.collaborators.add(user)
    record(study, by, f"Added the collaborator {user}")


def remove_collaborator(*, study: Study, username: str, by: Actor) -> None:
    for user in study.collaborators.filter(username=username):
        study.collaborators.remove(user)
        record(study, by, f"Removed the collaborator {user}")


def _insert(study: Study) -> None:
    try:
        with transaction.atomic():
            study.save()
    except IntegrityError as error:
        raise UserError(f"The 'slug' {study.slug} is taken by another study.") from error


def _drawable(study: Study) -> QuerySet[Item]:
    return study.items.filter(kind__in=[Item.Kind.DRAWN, Item.Kind.SPARE])


def _apply_design(study: Study, design: Design) -> None:
    dealt = plan(dict(_drawable(study).values_list("key", "domain")), design)
    study.design_json = json.loads(json.dumps(asdict(design)))  # as it will be read back
    study.save(update_fields=["design_json"])
    study.drawn_items.update(kind=Item.Kind.SPARE, shared=False)
    for start in range(0, len(dealt.drawn), freezing.BATCH):
        keys = dealt.drawn[start : start + freezing.BATCH]
        study.items.filter(key__in=keys).update(kind=Item.Kind.DRAWN)
        study.items.filter(key__in=dealt.shared.intersection(keys)).update(shared=True)
    shares.store_plan(study, dealt)


def _add_consent(study: Study, text: str, ethics_reference: str, retention: str) -> None:
    study.consent_version += 1
    study.save(update_fields=["consent_version"])
    study.consent_versions.create(
        number=study.consent_version,
        text=text or (DATA_DIR / "texts" / "consent.md").read_text(encoding="utf-8").strip(),
        ethics_reference=ethics_reference,
        retention=retention,
    )
