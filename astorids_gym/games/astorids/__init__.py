"""Astorids: two teams of ships fight for kills and a control zone on a wrapping arena."""
