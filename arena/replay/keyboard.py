"""Moving through a replay with the keyboard."""

import click

from arena.games.scopa.replay import Replay
from arena.games.scopa.words import show

_HELP = "→ next   ← back   ↓↑ deal   e end   0-3 one seat's view   a all cards   q quit"
_ARROWS = {f"\x1b{mode}{letter}": key for mode in "[O" for letter, key in zip("CDBA", "np][", strict=True)}


def step_through(replay: Replay, viewer: int | None, frame: int) -> None:
    while True:
        click.clear()
        show(f"{replay.screen(frame, viewer)}\n\n{_HELP}")
        try:
            typed = click.getchar()
        except EOFError:
            return
        for arrow, key in _ARROWS.items():
            typed = typed.replace(arrow, key)
        for key in typed.lower():  # a held key arrives several at a time
            if key in "q\x1b":
                return
            viewer = int(key) if key in "0123" else None if key == "a" else viewer
            frame = _move(replay, frame, key)


def _move(replay: Replay, frame: int, key: str) -> int:
    last = len(replay.positions) - 1
    deals = [start for start, position in enumerate(replay.positions) if position.play == 1]
    if key in "n \r\n":
        return min(frame + 1, last)
    if key in "pb\x7f":
        return max(frame - 1, 0)
    if key == "]":
        return min((start for start in deals if start > frame), default=last)
    if key == "[":
        return max((start for start in deals if start < frame), default=0)
    return last if key == "e" else frame
