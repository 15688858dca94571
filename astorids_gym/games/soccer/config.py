"""What can differ from match to match."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from astorids_gym.games.soccer.constants import STEP_SECONDS

MAX_STEPS = 1_000_000


class Config(Struct, frozen=True, kw_only=True):
    max_steps: Annotated[int, Meta(ge=1, le=MAX_STEPS)] = 300
    placement: Literal["kickoff", "random"] = "kickoff"  # at the start, and after every goal
    decision_ms: Annotated[float, Meta(gt=0, le=60_000)] = 1000 * STEP_SECONDS
