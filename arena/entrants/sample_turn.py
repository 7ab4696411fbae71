"""A real turn of a game, as a comment in a starter."""

import json
import re
from random import Random
from typing import Any

from arena.game.hosted import HostedGame
from arena.game.json_session import JsonSession
from arena.game.traits import has_method

_FREE_FORM = "These plays are only examples. You may reply with any play of that form which the rules allow."
_WIDTH = 110
_FIELDS_SHOWN = 30
_PLAYS_SHOWN = 8
_HEADER = re.compile(r'""".*?"""\n|(?://[^\n]*\n)+', re.DOTALL)
_CUT_ESCAPE = re.compile(r"\\+(?:u[0-9a-f]{0,3})?$")


def with_sample_turn(starter: str, game: HostedGame, comment: str) -> str:
    """The starter with a real turn after the text at its top. `comment` begins a comment in its language."""
    header, turn = _HEADER.match(starter), _early_turn(game)
    if not header or not turn:
        return starter
    words = _described(turn)
    if has_method(type(game.rules), "check_play"):
        words.append(_FREE_FORM)
    lines = "".join(f"{comment} {line}\n" for line in words)
    return f"{header[0]}\n{lines}\n{starter[header.end() :].lstrip()}"


def _early_turn(game: HostedGame) -> dict[str, Any] | None:
    """A turn from the second round if there is one, since many lists are empty in the first."""
    turn, plays = None, Random(0)
    with JsonSession(game.rules, b"starter") as session:
        while session.seat >= 0 and len(session.plays) <= len(game.sides):
            turn = json.loads(session.turn(0, 0).splitlines()[-1])
            session.play_listed(plays.randrange(len(session.legal)))
    return turn


def _described(turn: dict[str, Any]) -> list[str]:
    view, legal = turn["view"], turn["legal"]
    if isinstance(view, dict):
        fields = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in view.items()]
        view_lines = ['"view": {', *_listed(fields, _FIELDS_SHOWN), "}"]
    else:
        view_lines = [_shortened(f'"view": {json.dumps(view)}')]
    legal_lines = ['"legal": [', *_listed(list(map(json.dumps, legal)), _PLAYS_SHOWN), "]"]
    return ["A turn of this game looks like this:", *view_lines, *legal_lines]


def _listed(items: list[str], most: int) -> list[str]:
    lines = [f"  {_shortened(item)}," for item in items[:most]]
    if len(items) > most:
        return [*lines, f"  ... and {len(items) - most:,} more"]
    return [*lines[:-1], lines[-1].removesuffix(",")] if lines else []


def _shortened(text: str) -> str:
    """The text within a line's width. Java reads escapes even in a comment, so none may be cut in half."""
    return text if len(text) <= _WIDTH else _CUT_ESCAPE.sub("", text[: _WIDTH - 4]) + " ..."
