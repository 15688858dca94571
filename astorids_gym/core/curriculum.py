"""How evolution strategies should train a game's networks. A game may have one as its `curriculum`."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from astorids_gym.core.game import Game
from astorids_gym.core.learning import learning_of

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=100)]


class Stage(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A stage starts from the best network of the one before, and leaves a model of its own name."""

    name: Annotated[str, Meta(pattern=r"^\w{1,40}\Z")]
    generations: Count
    opponents: Annotated[tuple[str, ...], Meta(min_length=1)]
    """Bots and earlier stages, each equally likely. `name@title` is met under one of the conditions."""
    loosen: Share = 1.0  # scales the last layer at the start, so that outputs pinned at ±1 can move again
    self_play: Share = 0.0  # the share of scenarios against the learner's own past
    fixed: bool = True  # otherwise each scenario draws its settings: domain randomisation
    population: Annotated[int, Meta(ge=2, le=10_000, multiple_of=2)] = 48
    scenarios: Annotated[int, Meta(ge=1, le=10_000)] = 32  # that every member plays
    sigma: Annotated[float, Meta(gt=0, le=100)] = 0.05
    learning_rate: Weight = 0.01
    final_rate: Share = 1.0  # the share of the learning rate that is left by the last generation
    weight_decay: Weight = 0.005
    shaping: Weight = 0.0  # the extra worth of an early result, and of the game's rewards in a tie
    shaping_lasts: Share | None = None  # the share of the stage over which shaping falls to 0
    tie_penalty: Weight = 0.0
    rewards: dict[str, float] = {}  # the weights of the game's rewards that differ from its defaults
    reward_weight: Weight = 0.0  # of the game's rewards, whatever the result
    exam_every: Count = 20  # generations between an exam and a snapshot, and the next
    exam_matches: Annotated[int, Meta(ge=1, le=10_000)] = 200  # against each examiner
    pass_mark: Share = 0.0  # a stage whose best network scores less against any opponent is taken again...
    retakes: Annotated[int, Meta(ge=0, le=100)] = 2  # ...from that network, at most so many times


class Curriculum(Struct, frozen=True, kw_only=True):
    stages: tuple[Stage, ...]
    hidden: tuple[int, ...] = (32, 32)
    levels: dict[str, str] = {}  # the bots that rank below the stages, as specs by title
    conditions: dict[str, dict[str, Any]] = {}  # overrides by title, each of which tests the first side
    judges: tuple[str, ...] = ()  # the levels and stages that each stage meets under each condition


def curriculum_of(game: Game) -> Curriculum:
    """The game's own, or else one stage against its examiners that leans on its rewards."""
    bots = learning_of(game).examiners
    stage = Stage(
        name="evolved", generations=200, opponents=bots, scenarios=4, reward_weight=1, exam_matches=16
    )
    return getattr(game, "curriculum", Curriculum(stages=(stage,), levels={spec: spec for spec in bots}))
