"""One folder a game. A game knows only `astorids_gym.core`."""
