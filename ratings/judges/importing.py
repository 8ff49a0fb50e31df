"""Scores that a judge gave elsewhere: the sheet to fill in, and importing it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from benchmark.core.batches import BATCH
from benchmark.core.errors import UserError
from benchmark.core.judging import answer_text, context_text
from benchmark.core.material import Answer, Context
from benchmark.core.rubric import Score
from benchmark.core.rubric.model import PREFERENCE
from benchmark.core.tables.files import NamedSource
from benchmark.core.tables.mapping import AS_PROPOSED, TableMapping
from benchmark.core.tables.reading import Reading, shown_with
from benchmark.core.wording import counted
from benchmark.queue.tasks import task
from benchmark.queue.transactions import batches_to_write
from ratings.core.judge_names import check_judge_name
from ratings.formats.scores.targets import GivenScore, ScoredTable, StudyTargets, Target
from ratings.formats.spellings import SHEET_COLUMNS
from ratings.judges import cases, fitted, listing
from ratings.judges.means import judge_scores_as_asked
from ratings.models import Judge, JudgeScore, Response, Study
from ratings.safeguards.audit_log import Actor, record
from ratings.safeguards.study_lock import locked


@dataclass(frozen=True)
class ImportedScores:
    judges: list[str]
    added: int
    unchanged: int
    empty: int
    raters_rows: int
    unknown_rows: int
    reading: Reading = field(default_factory=Reading, compare=False, repr=False)

    def __str__(self) -> str:
        others = {
            "Stored already": self.unchanged,
            "Empty, so left unscored": self.empty,
            "Raters' rows, passed over": self.raters_rows,
            "Rows of unknown items, skipped": self.unknown_rows,
        }
        scores = counted(self.added, "score")
        notes = "".join(f" {what}: {count:,}." for what, count in others.items() if count)
        return f"Imported {scores} by {', '.join(self.judges)}.{notes}"


def sheet_columns(study: Study) -> list[str]:
    shown = SHEET_COLUMNS if study.rubric.of_type(PREFERENCE) else SHEET_COLUMNS[:-1]
    return ["item", "cluster", "system", *shown, *_sheet_keys(study)]


def _sheet_keys(study: Study) -> list[str]:
    """A checklist has a column for each entry of the longest one."""
    asked = study.asked_by_pair(study.pairs.all()).values()
    order = {each.key: place for place, each in enumerate(study.asked())}
    everything = {each.key: each for own in asked for each in own}.values()
    return [
        each.key
        for each in sorted(everything, key=lambda q: (order[q.criterion], int(q.entry or 0)))
    ]


def sheet_rows(study: Study) -> Iterator[list[str]]:
    """Every response as raters see it, with an empty cell for each score.

    For a preference, the row's own response is A. So a pair's two rows are its two orders.
    """
    part_of, blanks = cases.parts(study), [""] * len(_sheet_keys(study))
    responses = cases.judgeable(study).select_related("pair").prefetch_related("pair__responses")
    for each in responses.iterator(BATCH):
        names = [each.key, each.pair.cluster, each.system, part_of.get(each.pk, "")]
        entries = [f"{q.key}: {q.entry_text}" for q in study.asked(each.pair) if q.entry]
        shown = [
            "\n\n".join([context_text(Context.from_json(each.pair.context)), *entries]),
            _text(each),
        ]
        if study.rubric.of_type(PREFERENCE):
            shown.append(
                "".join(_text(other) for other in each.pair.responses.all() if other != each)
            )
        yield [*names, *shown, *blanks]


def _text(response: Response) -> str:
    return answer_text(Answer.from_json(response.answer))


@task("Importing a judge's scores", subject="study", resumes=True)
def import_scores(
    *,
    study: Study,
    files: Sequence[NamedSource],
    mapping: TableMapping = AS_PROPOSED,
    name: str = "",
    skip_unknown: bool = False,
    dry_run: bool = False,
    by: Actor = None,
) -> ImportedScores:
    """Store all of a table's scores or, if any is refused, none. None is ever overwritten.

    `name` names the judge of a table that names none, or renames its only one.
    """
    from ratings.formats.scores.for_studies import read_study_scores  # imports pandas

    targets = targets_of(study, with_criteria=True)
    table = read_study_scores(files, mapping, targets, by_judges=True, skip_unknown=skip_unknown)
    with shown_with(table.reading):
        names = _names(study, table, name.strip())
        rows, added, unchanged = _changed_rows(
            study, [each._replace(rater=names[each.rater]) for each in table.scores]
        )
    judges = sorted(names.values())
    imported = ImportedScores(
        judges,
        added,
        unchanged,
        table.empty_scores,
        table.other_rows,
        table.unknown_rows,
        table.reading,
    )
    if dry_run:
        return imported
    for batch in batches_to_write(rows):
        with locked(study):
            require_same_rubric(study)
            JudgeScore.objects.filter(pk__in=[old for old, _ in batch if old]).delete()
            JudgeScore.objects.bulk_create([new for _, new in batch])
    with locked(study):
        listing.add_missing_rows(study)
        record(study, by, f"{imported} From {table.name}.")
    fitted.follow(study, judges)
    return imported


def targets_of(study: Study, *, with_criteria: bool) -> StudyTargets:
    """A judge may score `with_criteria`: each of those whose mean raters are asked for."""
    criteria = {
        each.key: each.criteria if with_criteria else () for each in study.rubric.dimensions
    }
    asked = {
        pair: frozenset(
            key for each in own for key in (each.key, *(c.key for c in criteria.get(each.key, ())))
        )
        for pair, own in study.asked_by_pair(study.pairs.all()).items()
    }
    fields = ("key", "pair__cluster", "system", "pair__key", "pair__size", "pk", "pair", "arm")
    targets = [
        Target(key, cluster, system, asked[pair], name if size == 2 else "", pk, pair, arm)
        for key, cluster, system, name, size, pk, pair, arm in cases.judgeable(study).values_list(
            *fields
        )
    ]
    questions = [
        *study.questions(),
        *(c for each in study.questions() for c in criteria.get(each.key, ())),
    ]
    return StudyTargets(
        targets,
        answers={each.key: study.rubric.answers_of(each) for each in questions},
        titles={each.key: each.title for each in questions if each.title},
        needs=[
            frozenset([each.key, *(c.key for c in criteria.get(each.key, ()))])
            for each in study.questions()
            if any(each.key in keys for keys in set(asked.values()))
        ],
        judges=frozenset(listing.judge_names(study)),
    )


def require_same_rubric(study: Study) -> None:
    if Study.objects.get(pk=study.pk).rubric != study.rubric:
        raise UserError("The rubric was changed while the file was read. Import it again.")


def _names(study: Study, table: ScoredTable, name: str) -> dict[str, str]:
    """The name to store for each of the table's judges."""
    found = {each.rater: each.where for each in reversed(table.scores)}
    if name and len(found) > 1:
        raise UserError(f"{table.name} names {len(found)} judges itself, so give no name.")
    if not name and "" in found:
        raise UserError(f"{table.name} has no 'judge' column, so give the judge a name.")
    names = {judge: name or judge for judge in sorted(found)}
    others = [*listing.judge_names(study), *names.values()]
    for judge, stored in names.items():
        try:
            check_judge_name(stored, others=others)
        except UserError as error:
            raise UserError(f"{error}" if name else f"{found[judge]}: {error}") from None
    return names


def _changed_rows(
    study: Study, scores: Sequence[GivenScore]
) -> tuple[list[tuple[int | None, JudgeScore]], int, int]:
    """Each row to store, with the id of the one that it replaces, and the new and known scores."""
    by_row: dict[tuple[str, int], list[GivenScore]] = defaultdict(list)
    for each in scores:
        by_row[each.rater, each.target.response_id].append(each)
    wanted = listing.scores_of(study).filter(judge__in={judge for judge, _ in by_row})
    stored = {(row.judge, row.response_id): row for row in wanted}
    run_here = set(study.judges.exclude(kind=Judge.Kind.IMPORTED).values_list("name", flat=True))
    rows: list[tuple[int | None, JudgeScore]] = []
    added = unchanged = 0
    for (judge, response), given in by_row.items():
        old = stored.get((judge, response)) or JudgeScore(scores={})
        new = _new_scores(
            given, old.scores and old.scores | judge_scores_as_asked(study, old.scores)
        )
        added, unchanged = (
            added + len(new),
            unchanged + len({each.key for each in given}) - len(new),
        )
        if new and judge in run_here:
            raise UserError(
                f"{given[0].where}: '{judge}' is run here, so scores cannot be added to it. Import "
                "them under another name."
            )
        if new:
            notes = "\n\n".join(
                dict.fromkeys(filter(None, [old.notes, *(each.notes for each in given)]))
            )
            rows.append(
                (
                    old.pk,
                    JudgeScore(
                        response_id=response, judge=judge, scores=old.scores | new, notes=notes
                    ),
                )
            )
    return rows, added, unchanged


def _new_scores(given: Sequence[GivenScore], known: Mapping[str, Score]) -> dict[str, Score]:
    new: dict[str, GivenScore] = {}
    for each in given:
        if not _is_the_same(known.get(each.key, each.score), each.score):
            raise UserError(
                f"{each.where}: '{each.rater}' has the score {known[each.key]} on '{each.key}' "
                "stored already. Remove that judge first, or import under another name."
            )
        if not _is_the_same((first := new.setdefault(each.key, each)).score, each.score):
            raise UserError(
                f"{each.where}: the item {each.target.key!r} has another score on '{each.key}' in "
                f"{first.where}. Keep one."
            )
    return {key: each.score for key, each in new.items() if key not in known}


def _is_the_same(one: Score, other: Score) -> bool:
    """A mean such as 5/3 loses digits on its way through a spreadsheet."""
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    return math.isclose(one, other, abs_tol=1e-8)
