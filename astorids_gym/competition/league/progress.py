"""How a league tells of its work."""


class Progress:
    """Told how a run is going. This one tells nobody."""

    def note(self, text: str) -> None:
        """Something that the user should read."""

    def working(self, text: str) -> None:
        """What is taking time now."""

    def counted(self, done: int, total: int) -> None: ...
