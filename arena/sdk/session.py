"""The bot's side of the protocol."""

import json
from collections.abc import Iterable
from os import write
from typing import Any

from arena.scopa import Points, Rules
from arena.sdk.bot import Bot, Player, new_bot
from arena.sdk.notes import pending, with_note
from arena.sdk.turns import read_view, reply_for


class Session:
    """Turns the referee's messages into calls on a bot, and the bot's plays into replies."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._rules = Rules()
        self._bot = Bot()
        self._view: Any = None

    def serve(self, lines: Iterable[bytes], replies: int) -> None:
        for line in lines:
            if reply := self.answer(line):
                write(replies, reply)

    def answer(self, line: bytes) -> bytes | None:
        """The reply to a message, if it needs one."""
        if not line.startswith(b'{"type":"turn",'):
            if self._is_ignored(line):
                self._view = None
                return None
            message = json.loads(line.decode())
            if message.get("type") != "turn":
                reply = self._notice(message)
                pending.clear()  # a note that was made between plays belongs to none of them
                return reply
        self._view = read_view(line, self._rules, self._view)
        reply = reply_for(self._bot.play(self._view))
        return with_note(reply) if pending else reply

    def _is_ignored(self, line: bytes) -> bool:
        """Parsing these for a bot that does not listen would add a tenth to a quick one's time."""
        if line.startswith(b'{"type":"deal_end",'):
            return getattr(self._bot.deal_end, "__func__", None) is Bot.deal_end
        if line.startswith(b'{"type":"match_end",'):
            return getattr(self._bot.match_end, "__func__", None) is Bot.match_end
        return False

    def _notice(self, message: dict[str, Any]) -> bytes | None:
        kind = message.get("type")
        if kind == "hello":
            self._rules = Rules(**_known(message["rules"], Rules._fields))
            return b'{"ready":true}\n'
        if kind == "match_start":
            self._view = None
            self._bot = new_bot(self._player, message["seat"], self._rules, message["seed"])
        elif kind == "deal_end":
            self._view = None
            first, second = [Points(**_known(team, Points._fields)) for team in message["points"]]
            self._bot.deal_end((first, second), tuple(message["score"]))
        elif kind == "match_end":
            self._bot.match_end(message["winner"], tuple(message["score"]), message["reason"])
        return None


def _known(fields: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: fields[name] for name in names if name in fields}
