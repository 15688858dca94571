"""Environments for any game, each a thin adapter over `Arena`."""
