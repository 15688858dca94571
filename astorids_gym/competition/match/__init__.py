"""One match: the runner, its seats and its result."""
