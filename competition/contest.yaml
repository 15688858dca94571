# The rules that the workflows follow. docs/organising.md explains each key.
title: Astorids league
game: astorids
games_per_pair: 10
games_per_baseline: 10

# Left empty, these are the game's own baselines.
baselines: []

# No entry is taken after this moment, for example 2030-06-01T12:00Z.
closes:

# GitHub logins, or numeric account ids, whose entries are evaluated without the `evaluate` label.
trusted_authors: []
