"""A bot's standard streams."""

import os
import sys
from functools import cache

from arena.sdk.bot import Player
from arena.sdk.session import Session

_BY_HAND = """This bot is waiting for the referee's messages on stdin, one JSON object a line; Ctrl-D ends it.
To see it play, run: arena check {script}"""


@cache
def _claim_stdout() -> int:
    """Keep the real stdout for replies and point descriptor 1 at the log, so not even C code can write to it."""
    replies = os.dup(1)
    os.dup2(2, 1)
    return replies


if "SCOPA_ARENA_BOT" in os.environ:
    _claim_stdout()  # under the referee, prints made before run() go to the log too


def run(player: Player) -> None:
    """Play as `player`, a function from a view to a play or a subclass of `Bot`, until stdin closes."""
    if sys.stdin.isatty():
        print(_BY_HAND.format(script=sys.argv[0]), file=sys.stderr)
    replies = _claim_stdout()
    Session(player).serve(sys.stdin.buffer, replies)
