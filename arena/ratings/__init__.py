"""Elo ratings and the sequential test. Nothing here knows about cards or the store."""
