"""Choosing the cases that are held out from tuning a judge. The choice is stored with the pairs."""

from collections.abc import Collection

from benchmark.queue.transactions import batches_to_write
from ratings.models import Study
from ratings.stats.holdout import stratified_held_out


def choose_held_out(study: Study) -> None:
    """Split the drawn cases afresh. Only for a study in which nobody has started."""
    study.pairs.update(held_out=False)
    split_new_cases(study, set(study.drawn_pairs.values_list("cluster", flat=True)))


def split_new_cases(study: Study, cases: Collection[str]) -> None:
    """Hold out the study's proportion of these drawn cases. Every other case stays on its side.

    Both sides get shared cases, and cases of every round.
    """
    design = study.design
    pairs = study.drawn_pairs.order_by("shared").values_list("cluster", "shared", "order")
    strata = {
        case: (shared, design.round_of(order)) for case, shared, order in pairs if case in cases
    }
    chosen = sorted(stratified_held_out(strata, study.holdout, design.seed))
    for batch in batches_to_write(chosen):
        study.pairs.filter(cluster__in=batch).update(held_out=True)
