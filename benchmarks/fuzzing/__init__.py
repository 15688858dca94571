"""The readers that `fuzz.py` tries, and the ways in which it spoils their input.

Each has sound `seeds`, a way to `spoil` a case, and `read`, which uses the case or raises `UsageError`.
"""
