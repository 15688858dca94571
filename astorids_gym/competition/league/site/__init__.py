"""A league as static web pages."""
