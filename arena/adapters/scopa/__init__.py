"""Scopa as one of the arena's games. Its rules are in `arena.scopa`."""
