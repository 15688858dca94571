"""What `port.js` needs from Python, so that no number is written twice."""

from pathlib import Path
from typing import Any

from astorids_gym.games.sumo import batch, constants, scenery
from astorids_gym.games.sumo.config import Config


class Port:
    title = "Robot Sumo"
    summary = "Shove the other robot's centre out of the ring within 12 seconds."
    script = Path(__file__).with_suffix(".js")

    def constants(self) -> dict[str, Any]:
        looks = {name: getattr(scenery, name) for name in ("BUMPED", "PUSHED_OUT", "BUMP_NEWTONS")}
        return {name: value for name, value in vars(constants).items() if name.isupper()} | looks

    def settings(self, settings: Config) -> list[dict[str, float]]:
        builds = batch.builds([settings])
        return [{name: float(values[0, side]) for name, values in builds.items()} for side in range(2)]
