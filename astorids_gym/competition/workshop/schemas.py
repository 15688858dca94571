"""JSON Schemas of a game's messages, from the types that its referee uses."""

from typing import Annotated, Any

import msgspec

from astorids_gym.core.game import Game
from astorids_gym.core.shapes import Drawing
from astorids_gym.viewer.drawings import MAX_PER_STEP

DIALECT = "https://json-schema.org/draft/2020-12/schema"
Drawings = Annotated[
    list[Drawing], msgspec.Meta(max_length=MAX_PER_STEP, description="Shown in replays. No effect on play.")
]


def schemas(game: Game) -> dict[str, dict[str, Any]]:
    """One that stands alone for each of "params", "state" and "action"."""
    found: dict[str, Any] = {
        name: {"$schema": DIALECT} | _schema(kind) for name, kind in game.messages.types.items()
    }
    found["action"]["properties"]["debug"] = _schema(Drawings)
    return found


def _schema(kind: Any) -> dict[str, Any]:
    schema = msgspec.json.schema(kind)
    definitions = schema.pop("$defs", {})
    return _inlined(schema, definitions)


def _inlined(node: Any, definitions: dict[str, Any]) -> Any:
    """Each definition in place of its reference, whose name is Python's and means nothing to a reader."""
    if isinstance(node, list):
        return [_inlined(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if isinstance(node.get("pattern"), str):  # a schema's regular expressions are JavaScript's
        node = node | {"pattern": node["pattern"].replace(r"\Z", "$")}
    fields = {key: value for key, value in node.items() if key not in ("$ref", "discriminator")}
    if "$ref" in node:
        fields = definitions[node["$ref"].rpartition("/")[2]] | fields
        fields["title"] = fields["title"].partition("[")[0]
    return {key: _inlined(value, definitions) for key, value in fields.items()}
