"""What happened during some steps."""

from typing import Any

from astorids_gym.core.game import Array


def _count(name: str, meaning: str) -> Any:
    return property(lambda events: events.by_ship[name], doc=meaning)


class Events:
    """Counts whose last axis is the ship id; that of `zone_points` is the team.

    The events of many plans or battles have one more axis in front, and `events[i]` picks one of them.
    """

    __slots__ = ("by_ship", "zone_points")

    shots: Array = _count("shots", "Bullets fired.")
    overheats: Array = _count("overheats", "Times the gun locked.")
    hits_taken: Array = _count("hits_taken", "Bullets and rams that did this ship damage.")
    hits_dealt: Array = _count("hits_dealt", "Damage done to enemies.")
    team_hits: Array = _count("team_hits", "Damage done to teammates.")
    kills: Array = _count("kills", "Enemies destroyed.")
    deaths: Array = _count("deaths", "Deaths of any cause.")
    crashes: Array = _count("crashes", "Deaths by an asteroid or a ram.")
    deaths_by_ram: Array = _count("deaths_by_ram", "The crashes that were rams.")
    deaths_by_teammate: Array = _count("deaths_by_teammate", "Deaths by a teammate's bullet.")

    def __init__(self, by_ship: Array, zone_points: Array) -> None:
        self.by_ship, self.zone_points = by_ship, zone_points

    def __len__(self) -> int:
        return len(self.by_ship)

    def __getitem__(self, index: int) -> "Events":
        if self.by_ship.ndim == 1:
            raise TypeError("These are the events of one battle. Read them as events.deaths[ship_id].")
        return Events(self.by_ship[index], self.zone_points[index])

    def __repr__(self) -> str:
        names = (*(self.by_ship.dtype.names or ()), "zone_points")
        return f"Events({', '.join(f'{name}={getattr(self, name).tolist()}' for name in names)})"
