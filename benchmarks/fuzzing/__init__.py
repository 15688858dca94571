"""The readers that `fuzz.py` tries, and the ways in which it spoils their input."""
