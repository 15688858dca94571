"""Evolution strategies with self-play, for any game. It needs only NumPy."""
