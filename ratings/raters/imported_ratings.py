"""Ratings that people gave elsewhere, brought into a study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.db.models import Max
from django.utils import timezone

from benchmark.core.batches import batches_of
from benchmark.core.errors import UserError
from benchmark.core.progress import in_step
from benchmark.core.rubric import Score
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.mapping import AS_PROPOSED, TableMapping
from benchmark.core.tables.names import name_key
from benchmark.core.tables.reading import Reading, shown_with
from benchmark.core.wording import counted
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write
from ratings.core.design import MAX_RATERS
from ratings.core.sheet import PAIR
from ratings.formats.scores.targets import GivenScore, ScoredTable, StudyTargets
from ratings.judges import cases, listing
from ratings.judges.importing import require_same_rubric, targets_of
from ratings.models import Assignment, Pair, Rater, Rating, Study
from ratings.raters.recruitment import add_rater
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.study_lock import locked
from ratings.stats.holdout import held_out
from ratings.work import shares

IMPORTED_CAVEAT = (
    "The ratings of raters whose names begin with 'imported' were given elsewhere and imported. "
    "Whether those raters were blinded, and what they were shown, is unknown."
)
MAX_NAME = 200
Cells = dict[tuple[str, str], Score]
"""By arm and question, as a rating stores them."""
Turn = tuple[int, int]
"""A pair, and the occasion."""
Work = dict[Turn, dict[tuple[str, str], GivenScore]]
"""One person's."""


@dataclass(frozen=True)
class ImportedRatings:
    raters: list[str]
    added: int
    unchanged: int
    empty: int
    judges_rows: int
    unknown_rows: int
    pairs_drawn: int = 0
    places_dropped: int = 0
    no_longer_random: bool = False
    reading: Reading = field(default_factory=Reading, compare=False, repr=False)

    def __str__(self) -> str:
        others = {
            "Stored already": self.unchanged,
            "Empty, so left unscored": self.empty,
            "Judges' rows, passed over": self.judges_rows,
            "Rows of unknown items, skipped": self.unknown_rows,
            "Spare pairs or items that are now in the study": self.pairs_drawn,
            "Planned places dropped, since nobody was invited": self.places_dropped,
        }
        said = [f"Imported {counted(self.added, 'score')} by {counted(len(self.raters), 'rater')}."]
        said += [f"{what}: {total:,}." for what, total in others.items() if total]
        if self.no_longer_random:
            said.append("The rated cases are no random draw now, so the report gives no PPI++.")
        return " ".join(said)


@task("Importing ratings", subject="study", resumes=True)
def import_ratings(
    *,
    study: Study,
    files: Sequence[NamedSource],
    mapping: TableMapping = AS_PROPOSED,
    name: str = "",
    skip_unknown: bool = False,
    dry_run: bool = False,
    by: Actor = None,
) -> ImportedRatings:
    """Store all of a table's ratings or, if any is refused, none. None is ever overwritten.

    `name` names the person of a table that names none.
    """
    from ratings.formats.scores.for_studies import read_study_scores  # imports pandas

    study.refresh_from_db()
    _require_importable(study)
    targets = targets_of(study, with_criteria=False)
    table = read_study_scores(files, mapping, targets, by_judges=False, skip_unknown=skip_unknown)
    with shown_with(table.reading):
        panel, people = _ImportedPanel(study), _by_person(table, targets, name.strip())
        additions = [panel.addition_of(person, work) for person, work in people.items()]
    imported = _outcome(
        study,
        table,
        additions,
        sum(len(cells) for work in people.values() for cells in work.values()),
    )
    if dry_run:
        return imported
    if imported.added:
        with locked(study):
            _prepare_the_study(study, targets, imported, additions)
            if rows := table.reading.rows_left_out:
                study.refresh_from_db(fields=["caveats"])
                study.caveats += [f"Left out of an import of ratings: {counted(rows, 'row')}."]
                study.save(update_fields=["caveats"])
            record(study, by, str(imported))  # without the file's name, which may be a person's
        for each in in_step("Storing the ratings", additions):
            _store(study, each)
    return replace(imported, raters=[each.rater.pseudonym for each in additions if each.rater])


def _require_importable(study: Study) -> None:
    if study.simulated:
        raise UserError("This study's raters are simulated. Import people's ratings into a copy.")
    if study.rounds_state == Study.Rounds.RUNNING:
        raise UserError(
            "This study is running in rounds, whose checkpoints count on the planned ratings "
            "alone. Import once they have ended, or into a study without rounds."
        )


def _by_person(table: ScoredTable, study: StudyTargets, name: str) -> dict[str, Work]:
    named = {each.rater for each in table.scores}
    if name and named != {""}:
        raise UserError(f"{table.name} names its raters itself, so give no name.")
    if "" in named and not name:
        raise UserError(
            f"{table.name} has no 'rater' column. If it is one person's, give their name."
        )
    if len(named) > MAX_RATERS or max(map(len, [name, *named])) > MAX_NAME:
        raise UserError(
            f"{table.name} can name {MAX_RATERS:,} raters, in {MAX_NAME} characters each, at most."
        )
    people: dict[str, Work] = defaultdict(lambda: defaultdict(dict))
    for each in sorted(
        table.scores, key=lambda each: (each.rater, each.occasion, each.target.pair_id)
    ):
        answers, arm = study.answers[each.key.partition(".")[0]], each.target.arm
        cell = (PAIR if answers.is_of_the_pair else str(arm), each.key)
        given = each if arm == 1 else each._replace(score=answers.mirrored(each.score))
        first = people[each.rater or name][each.target.pair_id, each.occasion].setdefault(
            cell, given
        )
        if first.score != given.score:
            raise UserError(
                f"{each.where}: this rater gave the item {each.target.key!r} another answer on "
                f"'{each.key}' in {first.where}. Keep one, or mark a repeat with the 'occasion' 2."
            )
    return people


@dataclass
class _Addition:
    """What is new of one person's work: for each turn, the rating so far and the further scores."""

    person: str
    rater: Rater | None
    turns: dict[Turn, tuple[Rating | None, dict[tuple[str, str], GivenScore]]]


class _ImportedPanel:
    """Finds the rater for each person of a table, and what is new of their work."""

    def __init__(self, study: Study) -> None:
        raters = list(study.raters.all())
        imported = [rater for rater in raters if rater.route == Rater.Route.IMPORTED]
        self._by_name = {rater.name: rater for rater in imported}
        self._spellings = {name_key(rater.name): rater.name for rater in imported if rater.name}
        self._by_pseudonym = {rater.pseudonym: rater for rater in raters}
        self._nameless = {rater: _latest_ratings(rater) for rater in imported if rater.erased_at}

    def addition_of(self, person: str, work: Work) -> _Addition:
        if not (rater := self._by_name.get(person) or self._by_pseudonym.get(person)):
            self._require_one_spelling(person, work)
            self._require_not_erased(person, work)
        elif rater.ratings_deleted_at:
            raise _refusal(work, f"{person!r} had their ratings deleted. Leave their rows out.")
        stored = _latest_ratings(rater) if rater else {}
        new = {turn: _new_cells(given, _cells(stored.get(turn))) for turn, given in work.items()}
        new = {turn: cells for turn, cells in new.items() if cells}
        # A study's own export must not make two raters of one, who would always agree.
        if new and rater and person not in self._by_name:
            raise _refusal(
                new,
                f"{rater} is a rater of this study, who has not given these scores. If this is "
                "someone else, give them another name.",
            )
        return _Addition(
            person, rater, {turn: (stored.get(turn), cells) for turn, cells in new.items()}
        )

    def _require_one_spelling(self, person: str, work: Work) -> None:
        if stored := self._spellings.get(name_key(person)):
            raise _refusal(
                work,
                f"is {person!r} the rater {stored!r}, who was imported earlier? Say that the "
                "name stands for that one, or for another.",
            )

    def _require_not_erased(self, person: str, work: Work) -> None:
        """An erased rater has no name left to be known by, but has their scores."""
        for rater, stored in self._nameless.items():
            if stored and all(
                turn in work
                and _cells(rating).items()
                <= {cell: each.score for cell, each in work[turn].items()}.items()
                for turn, rating in stored.items()
            ):
                raise _refusal(
                    work,
                    f"{person!r} has all the scores of {rater}, whose name was erased. Leave "
                    "their rows out, or they would count twice.",
                )


def _refusal(work: Work, problem: str) -> UserError:
    first = next(each for given in work.values() for each in given.values())
    return UserError(f"{first.where}: {problem}")


def _new_cells(
    given: dict[tuple[str, str], GivenScore], old: Cells
) -> dict[tuple[str, str], GivenScore]:
    for cell, each in given.items():
        if old.get(cell, each.score) != each.score:
            raise UserError(
                f"{each.where}: this rater has another answer on '{each.key}' stored already, and "
                "it is never overwritten."
            )
    return {cell: each for cell, each in given.items() if cell not in old}


def _outcome(
    study: Study, table: ScoredTable, additions: Sequence[_Addition], scores: int
) -> ImportedRatings:
    added = sum(len(cells) for each in additions for _, cells in each.turns.values())
    people = [each.person for each in additions]
    imported = ImportedRatings(
        people,
        added,
        scores - added,
        table.empty_scores,
        table.other_rows,
        table.unknown_rows,
        reading=table.reading,
    )
    if not added:
        return imported
    rated = _rated_pairs(study, additions)
    dropped = 0 if study.raters.exists() else sum(shares.free_places(study).values())
    return replace(
        imported,
        pairs_drawn=len(
            rated.intersection(
                study.pairs.filter(kind=Pair.Kind.SPARE).values_list("pk", flat=True)
            )
        ),
        places_dropped=dropped,
        no_longer_random=study.at_random
        and not _is_a_random_draw(study, rated, keeps_its_plan=not dropped),
    )


def _rated_pairs(study: Study, additions: Sequence[_Addition]) -> set[int]:
    stored = study.assignments.without_training().rated().values_list("pair", flat=True)
    return {*stored, *(pair for each in additions for pair, _ in each.turns)}


def _prepare_the_study(
    study: Study, as_read: StudyTargets, imported: ImportedRatings, additions: Sequence[_Addition]
) -> None:
    require_same_rubric(study)
    study.refresh_from_db()
    _require_importable(study)
    if cases.judgeable(study).count() != len(as_read.targets):
        raise UserError("The study was changed while the file was read. Import it again.")
    if listing.has_ratings(study) and listing.scores_of(study).exists():
        study.extensions.create(
            summary="Added ratings that were given elsewhere", after_ratings=True
        )
    if imported.places_dropped and not study.raters.exists():
        study.quotas.all().delete()
        shares.unreserved(study).delete()
    study.at_random = study.at_random and not imported.no_longer_random
    study.started_at = study.started_at or timezone.now()
    study.caveats = list(dict.fromkeys([*study.caveats, IMPORTED_CAVEAT]))
    study.save(update_fields=["at_random", "started_at", "caveats"])
    _draw_spares(study, _rated_pairs(study, additions))
    for each in (each for each in additions if not each.rater):
        each.rater = add_rater(
            study,
            Rater.Route.IMPORTED,
            name=each.person,
            status=Rater.Status.IMPORTED,
            has_share=True,
            finished_at=timezone.now(),
        )


def _store(study: Study, addition: _Addition) -> None:
    """In short transactions, so that no rater waits. The same import again completes it."""
    assert addition.rater
    for batch in batches_to_write(list(addition.turns.items())):
        with locked(study):
            turns = _assignments(
                study, addition.rater, [turn for turn, (old, _) in batch if not old]
            )
            ratings = [
                _next_version(old.assignment if old else turns[turn], old, new)
                for turn, (old, new) in batch
            ]
            Rating.objects.bulk_create(ratings)
            Assignment.objects.bulk_update(
                [each.assignment for each in ratings if each.version > 1], ["version"]
            )


def _assignments(study: Study, rater: Rater, turns: Sequence[Turn]) -> dict[Turn, Assignment]:
    own = rater.assignments.aggregate(share=Max("share"), last=Max("position"))
    share = own["share"] or shares.next_share(study)
    made = Assignment.objects.bulk_create(
        Assignment(
            study=study,
            rater=rater,
            share=share,
            pair_id=pair,
            occasion=occasion,
            position=position,
            version=1,
        )
        for position, (pair, occasion) in enumerate(turns, (own["last"] or 0) + 1)
    )
    return dict(zip(turns, made, strict=True))


def _latest_ratings(rater: Rater) -> dict[tuple[int, int], Rating]:
    ratings = Rating.objects.current().filter(assignment__rater=rater).select_related("assignment")
    return {(each.assignment.pair_id, each.assignment.occasion): each for each in ratings}


def _cells(rating: Rating | None) -> Cells:
    scores = rating.scores if rating else {}
    return {(arm, key): score for arm, own in scores.items() for key, score in own.items()}


def _next_version(
    assignment: Assignment, old: Rating | None, new: Mapping[tuple[str, str], GivenScore]
) -> Rating:
    scores: dict[str, dict[str, Score]] = defaultdict(dict)
    for (arm, key), score in (
        _cells(old) | {cell: each.score for cell, each in new.items()}
    ).items():
        scores[arm][key] = score
    earlier, notes = old.comment if old else "", dict.fromkeys(each.notes for each in new.values())
    comment = "\n\n".join(filter(None, [earlier, *(n for n in notes if n not in earlier)]))
    assignment.version = old.version + 1 if old else 1
    return Rating(
        assignment=assignment, version=assignment.version, scores=dict(scores), comment=comment
    )


def _is_a_random_draw(study: Study, rated: set[int], *, keeps_its_plan: bool) -> bool:
    """Whether what people rate is still the study's own draw, or all that it was drawn from."""
    drawn = set(study.drawn_pairs.values_list("pk", flat=True))
    pool = study.pairs.filter(kind__in=[Pair.Kind.DRAWN, Pair.Kind.SPARE])
    if domains := study.design.domains:
        pool = pool.filter(domain__in=domains)
    wanted = rated | drawn if keeps_its_plan else rated
    return wanted in (drawn, set(pool.values_list("pk", flat=True)))


def _draw_spares(study: Study, rated: set[int]) -> None:
    """Cases that are new to the study are split among themselves, so no other changes its part."""
    spares = study.pairs.filter(kind=Pair.Kind.SPARE)
    known = set(study.drawn_pairs.values_list("cluster", flat=True))
    unsplit = spares.filter(held_out=False, order=0).values_list("pk", "cluster")
    fresh = {case for pk, case in unsplit if pk in rated} - known
    for names in batches_of(
        sorted(held_out(fresh, proportion=study.holdout, seed=study.design.seed))
    ):
        study.pairs.filter(cluster__in=names).update(held_out=True)
    for batch in batches_of(sorted(rated)):
        spares.filter(pk__in=batch).update(kind=Pair.Kind.DRAWN)
