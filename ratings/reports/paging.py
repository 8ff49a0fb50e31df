"""A page of the ratings table, read without the rest of it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, islice

from benchmark.core.batches import batches_of
from ratings.judges.means import judge_scores_as_asked
from ratings.models import JudgeScore, Rating, Study
from ratings.reports.rating_rows import RatingTable, Row, in_order
from ratings.work.memo import Memo

_BATCH = 500
_rows_of_ratings, _rows_of_judge_scores = Memo[int, int](), Memo[int, int]()


class PagedRatings:
    """The rows of `exports.rating_rows`, with a length and slices."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def __len__(self) -> int:
        return sum(self._ratings.values()) + sum(self._judge_scores.values())

    def __getitem__(self, page: slice) -> list[Row]:
        start, stop, _ = page.indices(len(self))
        by_raters = sum(self._ratings.values())
        ratings, skipped = _covering(self._ratings, start, stop)
        rows = [row for batch in ratings for row in self._of_ratings(batch)][skipped:]
        scores, skipped = _covering(self._judge_scores, max(0, start - by_raters), stop - by_raters)
        rows += [row for batch in scores for row in self._of_judge_scores(batch)][skipped:]
        return rows[: stop - start]

    @cached_property
    def _ratings(self) -> dict[int, int]:
        study = self._study
        counted = Rating.objects.current().filter(
            assignment__study=study, assignment__rater__excluded_at=None, skipped=False
        )
        erased = study.raters.exclude(erased_at=None).count()  # erasure takes free text away
        ids = list(in_order(counted).values_list("pk", flat=True))
        return _rows_of_ratings.facts((study.code, erased), ids, _count_answers)

    @cached_property
    def _judge_scores(self) -> dict[int, int]:
        study = self._study
        judged = JudgeScore.objects.filter(response__pair__in=study.drawn_pairs)
        ids = list(judged.order_by("judge", "response").values_list("pk", flat=True))
        scope = study.code, study.design.questions
        return _rows_of_judge_scores.facts(scope, ids, partial(_count_judged, study))

    def _of_ratings(self, ids: Sequence[int]) -> list[Row]:
        ratings = Rating.objects.filter(pk__in=ids)
        pairs = self._study.pairs.filter(pk__in=ratings.values("assignment__pair"))
        return list(RatingTable(self._study, pairs=pairs).of_ratings(in_order(ratings)))

    def _of_judge_scores(self, ids: Sequence[int]) -> list[Row]:
        scores = JudgeScore.objects.filter(pk__in=ids).order_by("judge", "response")
        pairs = self._study.pairs.filter(pk__in=scores.values("response__pair"))
        return list(RatingTable(self._study, pairs=pairs).of_judge_scores(scores))


def _covering(rows_of: dict[int, int], start: int, stop: int) -> tuple[list[Sequence[int]], int]:
    """The ids, in batches, that give these rows, and how many rows they give before `start`."""
    ends = list(accumulate(rows_of.values()))
    if not ends or stop <= start or start >= ends[-1]:
        return [], 0
    first, last = bisect_right(ends, start), bisect_right(ends, stop - 1)
    ids = list(islice(rows_of, first, last + 1))
    return batches_of(ids, _BATCH), start - (ends[first - 1] if first else 0)


def _count_answers(ids: Sequence[int]) -> dict[int, int]:
    stored = Rating.objects.filter(pk__in=ids).values_list("pk", "scores")
    return {pk: sum(map(len, scores.values())) for pk, scores in stored}


def _count_judged(study: Study, ids: Sequence[int]) -> dict[int, int]:
    scores = JudgeScore.objects.filter(pk__in=ids)
    asked = study.asked_by_pair(study.pairs.filter(pk__in=scores.values("response__pair")))
    return {
        pk: len(judge_scores_as_asked(study, stored, asked[pair]))
        for pk, pair, stored in scores.values_list("pk", "response__pair", "scores")
    }
