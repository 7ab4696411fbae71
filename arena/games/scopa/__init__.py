"""Scopa as one of the arena's games."""
