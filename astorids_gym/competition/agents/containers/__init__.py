"""Entries that run in Docker: building their images, and the sandbox that they play in."""
