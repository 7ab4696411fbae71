"""The game of Scopa: cards, rules, state, view and scoring. No I/O and no clock."""

from arena.scopa.captures import IllegalPlay
from arena.scopa.cards import DECK, Card, CardSet, Play, Played
from arena.scopa.layout import Layout
from arena.scopa.match import DealRecord, Match
from arena.scopa.rules import ALL_PRESETS, PRESETS, Rules
from arena.scopa.scoring import Points, Stats
from arena.scopa.state import GameState
from arena.scopa.view import Outcome, View

__all__ = [
    "ALL_PRESETS",
    "DECK",
    "PRESETS",
    "Card",
    "CardSet",
    "DealRecord",
    "GameState",
    "IllegalPlay",
    "Layout",
    "Match",
    "Outcome",
    "Play",
    "Played",
    "Points",
    "Rules",
    "Stats",
    "View",
]
