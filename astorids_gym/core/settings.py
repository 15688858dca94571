"""Checking the settings that a user overrides, for any game."""

from collections.abc import Mapping
from typing import Any

import msgspec

from astorids_gym.core.errors import UsageError, unknown
from astorids_gym.core.game import Game
from astorids_gym.core.values import convert


def check_overrides(game: Game, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides as their settings' own types, in name order. Values may be text, as typed."""
    return check_fields(game.settings_type, "setting", overrides)


def check_fields(struct: type[msgspec.Struct], kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The same for any struct. `kind` is what a message calls one of its fields."""
    types = {field.name: field.type for field in msgspec.structs.fields(struct)}
    checked = {}
    for name, value in sorted(values.items()):
        if name not in types:
            raise unknown(kind, name, types)
        try:
            checked[name] = convert(value, types[name], strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"The {kind} {name} cannot be {value!r}: {error}.") from None
    return checked
