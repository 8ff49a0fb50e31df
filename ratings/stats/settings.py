"""Everything that an analysis depends on, apart from the ratings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ratings.formats.scale import Scale

DEFAULT_MARGIN = 0.1
DEFAULT_EPSILON = 0.2


class WholeRun(BaseModel):
    """A judge's mean score, on the ratings' scale, for every case that one system answered."""

    system: str
    judge: str
    scores: dict[str, float]


class Settings(BaseModel):
    """Stored as `settings.json` in a replication bundle."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    scale: Scale
    margin: Annotated[float, Field(gt=0, lt=0.5)] = DEFAULT_MARGIN
    epsilon: Annotated[float, Field(ge=0, le=1)] = DEFAULT_EPSILON
    bootstrap: Annotated[int, Field(ge=100, le=100_000)] | None = None
    """Resamples of a percentile cluster bootstrap, in place of the jackknife."""
    seed: int = 1
    holdout: Annotated[float, Field(ge=0, lt=1)] = 0
    held_out: list[str] | None = None
    """The held-out clusters, where they were drawn from more than the table holds."""
    excluded: list[str] = []
    compare_on: list[str] = []
    """The criteria that apply to both members of a pair, where not all do."""
    random_cases: bool = False
    """Whether the rated cases are a random draw, which PPI++ needs."""
    whole_runs: list[WholeRun] = []
    families: dict[str, str] = {}
    """The model family of systems and judges, by name."""

    title: str = ""
    titles: dict[str, str] = {}
    """Headings for the criteria, in the order in which to show them."""
    arms: tuple[str, str] | None = None
    labels: list[str] = []
    """Sentences that must stand on every page and download, such as that a model is scripted."""
    caveats: list[str] = []
    procedure: str = ""
    """How the ratings were collected, for the methods paragraph."""
