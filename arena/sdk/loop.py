"""The bot's side of the protocol."""

import json
import os
import sys
from functools import cache
from typing import Any

from arena.scopa import Points, Rules
from arena.sdk.bot import Bot, Player, ask, new_bot
from arena.sdk.turns import LineView, reply_for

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


class Session:
    """Turns the referee's messages into calls on a bot, and the bot's plays into replies."""

    _bot: Bot

    def __init__(self, player: Player) -> None:
        self._player = player
        self._rules = Rules()
        self._view: LineView | None = None

    def answer(self, line: bytes) -> bytes | None:
        """The reply to a message, if it needs one."""
        if not line.startswith(b'{"type":"turn",'):
            if line.startswith(b'{"type":"deal_end",') and type(self._bot).deal_end is Bot.deal_end:
                self._view = None  # parsing it for nobody would add a tenth to a quick bot's time
                return None
            message = json.loads(line)
            if message.get("type") != "turn":
                return self._notice(message)
        self._view = LineView(line, self._rules, self._view)
        return reply_for(ask(self._bot, self._view))

    def _notice(self, message: dict[str, Any]) -> bytes | None:
        match message.get("type"):
            case "hello":
                self._rules = Rules(**_known(message["rules"], Rules._fields))
                return b'{"ready":true}\n'
            case "match_start":
                self._view = None
                self._bot = new_bot(self._player, message["seat"], self._rules, message["seed"])
            case "deal_end":
                self._view = None
                first, second = (Points(**_known(team, Points._fields)) for team in message["points"])
                self._bot.deal_end((first, second), tuple(message["score"]))
            case "match_end":
                self._bot.match_end(message["winner"], tuple(message["score"]), message["reason"])
        return None


def _known(fields: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: fields[name] for name in names if name in fields}


def run(player: Player) -> None:
    """Play as `player`, a function from a view to a play or a subclass of `Bot`, until stdin closes."""
    if sys.stdin.isatty():
        print(_BY_HAND.format(script=sys.argv[0]), file=sys.stderr)
    replies = _claim_stdout()
    answer = Session(player).answer
    for line in sys.stdin.buffer:
        if reply := answer(line):
            os.write(replies, reply)
