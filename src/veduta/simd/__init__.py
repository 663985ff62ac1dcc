"""Sixteen-lane arithmetic in Python, and what compiles, caches and runs it. No graphics lives here."""
