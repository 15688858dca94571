"""Trainers for any game, and what they share: the opponent pool and the run folder."""
