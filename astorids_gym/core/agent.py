"""An agent plays one side of one match, and speaks the game's JSON."""

from typing import Any


class Agent:
    """The four calls of the wire protocol. Only `get_action` must be written."""

    player: str
    params: dict[str, Any]
    state_type: Any = Any  # what a state's JSON is read into: plain dicts, or a quicker msgspec type

    def get_agent_type(self) -> str:
        """A name to show in results."""
        return type(self).__name__

    def take_side(self, player: str, params: dict[str, Any]) -> None:
        """Keep the side and the settings. This happens even if `prepare_to_play_as` forgets `super()`."""
        self.player, self.params = player, params

    def prepare_to_play_as(self, player: str, params: dict[str, Any], opponent: str | None = None) -> Any:
        """Called once before a match, with this agent's side and the match's settings."""
        self.take_side(player, params)
        return self.get_agent_type()

    def get_action(self, state: dict[str, Any]) -> dict[str, Any]:
        """Called for each decision step."""
        raise NotImplementedError(f"{type(self).__name__} must define get_action(self, state)")

    def process_game_over(self, final_state: dict[str, Any]) -> None:
        """Called once after the last step."""
