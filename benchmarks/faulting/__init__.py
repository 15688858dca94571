"""The faults that `faults.py` brings on a league, and the checks that follow each."""
