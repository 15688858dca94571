"""Many matches: the schedule, the results file, ratings and the leaderboard."""
