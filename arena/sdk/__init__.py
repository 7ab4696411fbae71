"""What a Python bot imports.

from arena.sdk import Play, View, run

def play(view: View) -> Play:
    return max(view.legal, key=lambda play: len(play.take))

if __name__ == "__main__":
    run(play)
"""

from arena.scopa import (
    ALL_PRESETS,
    DECK,
    PRESETS,
    Card,
    CardSet,
    IllegalPlay,
    Outcome,
    Play,
    Played,
    Points,
    Rules,
    Stats,
    View,
)
from arena.sdk.bot import Bot
from arena.sdk.loop import run
from arena.sdk.notes import note
from arena.sdk.practice import play_match, position

__all__ = [
    "ALL_PRESETS",
    "DECK",
    "PRESETS",
    "Bot",
    "Card",
    "CardSet",
    "IllegalPlay",
    "Outcome",
    "Play",
    "Played",
    "Points",
    "Rules",
    "Stats",
    "View",
    "note",
    "play_match",
    "position",
    "run",
]
