"""The bot's side of the protocol."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from arena.scopa import Points, Rules, View
from arena.sdk.bot import Bot, Player, ask, new_bot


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
        self._history: list[dict[str, Any]] = []

    def answer(self, message: dict[str, Any]) -> str | None:
        """The reply to `message`, if it needs one."""
        kind = message.get("type")
        if kind == "turn":
            self._history += message["view"]["recent"]
            card, take = ask(self._bot, View(message, self._rules, self._history))
            taken = '"' + '","'.join(take.names()) + '"' if take.bits else ""
            return f'{{"card":"{card}","take":[{taken}]}}\n'
        if kind == "hello":
            self._rules = Rules(**_known(message["rules"], Rules._fields))
            return '{"ready":true}\n'
        if kind == "match_start":
            self._history = []
            self._bot = new_bot(self._player, message["seat"], self._rules, message["seed"])
        elif kind == "deal_end":
            self._history = []
            first, second = (Points(**_known(team, Points._fields)) for team in message["points"])
            self._bot.deal_end((first, second), tuple(message["score"]))
        elif kind == "match_end":
            self._bot.match_end(message["winner"], tuple(message["score"]), message["reason"])
        return None


def _known(fields: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: fields[name] for name in names if name in fields}


def run(player: Player) -> None:
    """Play as `player`, a function from a view to a play or a subclass of `Bot`, until stdin closes."""
    replies = _claim_stdout()
    answer = Session(player).answer
    decode: Callable[[str], Any] = json.JSONDecoder().decode
    for line in sys.stdin:
        if reply := answer(decode(line)):
            os.write(replies, reply.encode())
