"""What can be asked of a PPO run."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from astorids_gym.core.game import Game
from astorids_gym.core.learning import customs, learning_of, seat_by_seat
from astorids_gym.core.registry import DEFAULT_GAME, load_game
from astorids_gym.core.settings import check_fields

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, le=1e6)]


class Update(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a batch of samples changes the networks."""

    epochs: Count = 1
    minibatches: Count = 16
    learning_rate: Rate = 1.5e-3
    muon: bool = True  # orthogonalise the steps of the large matrices; Adam moves the rest, or all without it
    anneal: bool = True  # the learning rate and the entropy weight fall to 0 over the run
    gamma: Share = 0.985
    gae_lambda: Share = 0.8
    noise: Annotated[float, Meta(ge=1e-3, le=10)] = 1.0  # the first standard deviation of Gaussian actions
    clip: Rate = 0.2
    value_clip: Rate | None = None
    value_weight: Rate = 0.5
    entropy_weight: Rate = 0.005
    max_gradient_norm: Rate = 0.5


class Options(Update, frozen=True, kw_only=True):
    """A sample is one seat's observation and the action that it then holds."""

    game: str = DEFAULT_GAME
    samples: Count = 50_000_000
    seed: Annotated[int, Meta(ge=0)] = 0
    fixed: bool = False
    overrides: dict[str, Any] = {}
    rewards: dict[str, Any] = {}
    network: Literal["mlp", "attention"] = "mlp"
    hidden: tuple[Annotated[int, Meta(ge=1, le=4096)], ...] = (128, 128)
    per_seat: bool = False  # a network for one seat, in a game where it usually drives the whole side
    activation: Literal["relu", "tanh"] = "relu"
    continuous: bool = False  # learn the game's own action values even if it has menus
    repeat: Annotated[int, Meta(ge=1, le=1000)] | None = None  # the game's own by default
    start_from: str | None = None  # a model whose weights the actor begins with
    opponents: tuple[str, ...] = ()  # every scripted bot by default
    hold_out: tuple[str, ...] = ()
    self_play: Share = 0.4  # the share of opponents that are snapshots
    arenas: Count = 12  # each plays one opponent at a time
    matches: Count = 32  # in each arena
    rollout: Count = 32  # samples from each seat between updates
    snapshot_every: Count = 2_000_000
    evaluate_every: Count = 5_000_000
    evaluation_matches: Count = 32  # against each examiner

    @classmethod
    def tuned(cls, changes: Mapping[str, str], **options: Any) -> Self:
        """Checked options, with the game's own defaults for those that are left out or None.

        `changes` are as typed, with commas between the items of a list.
        """
        typed = {name: text.split(",") if name == "hidden" else text for name, text in changes.items()}
        given = check_fields(
            cls, "option", {name: value for name, value in (options | typed).items() if value is not None}
        )
        defaults = customs(learning_of(cls(**given).load_game())).ppo
        rewards = defaults.get("rewards", {}) | given.get("rewards", {})
        return cls(**{**defaults, **given, "rewards": rewards})

    def load_game(self) -> Game:
        game = load_game(self.game)
        return seat_by_seat(game) if self.per_seat else game
