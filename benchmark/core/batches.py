"""Long lists in parts: a query takes only so many ids, and a transaction should be short."""

from collections.abc import Sequence
from typing import TypeVar

_Each = TypeVar("_Each")
BATCH = 200


def batches_of(things: Sequence[_Each], size: int = BATCH) -> list[Sequence[_Each]]:
    return [things[start : start + size] for start in range(0, len(things), size)]
