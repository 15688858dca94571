"""Seeing a match of any game: replay files, the web page, live streams and video."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # or importing pygame prints a greeting
