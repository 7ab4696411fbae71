"""Scopa Arena. Bots import `arena.sdk` and `arena.search`; analysis starts from `arena.results`."""

__version__ = "1.2.0"
SCHEMA = 1  # the `schema` of every JSON output
