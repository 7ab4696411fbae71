"""Asking for a play where there are agents: bots that hold secrets, wait for a service, and may see it fail."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from arena.referee.bot_process import BotProcess
from arena.referee.faults import ServiceFailed
from arena.text import one_line

PAUSES = (0.5, 2.0, 5.0)
"""In seconds, before each further time that one turn is sent."""
_LONGEST_PAUSE = 60.0

log = logging.getLogger(__name__)


class _Report(msgspec.Struct):
    service_failed: Any
    retry_after: Any = None


def ask_with_care(bot: BotProcess, turn: bytes, table: Sequence[BotProcess]) -> bytes:
    """`BotProcess.ask`, for a bot that has a grant or shares its core.

    A match has so many moves that a service which fails now and then would never let one end. So a trusted bot gets the
    same turn a few more times, before `ServiceFailed` gives the match up.
    """
    bank_ns, pauses = bot.bank_ns, iter(PAUSES)
    while True:
        _share_core(bot, table)
        line = bot.ask(turn, table)
        report = _report_in(line) if bot.grant.trusted else None
        if report is None:
            return bot.secrets.hide_in_reply(line, turn)
        reason = one_line(bot.secrets.hide(str(report.service_failed)), 300)
        if (pause := next(pauses, None)) is None:
            raise ServiceFailed(reason, bot)
        if isinstance(report.retry_after, int | float):
            pause = min(max(report.retry_after, 0), _LONGEST_PAUSE)
        log.info("a service failed, and its bot is asked again in %g s: %s", pause, reason)
        _freeze(table)
        time.sleep(pause)
        bot.bank_ns, turn = bank_ns, turn.splitlines(keepends=True)[-1]


def _share_core(bot: BotProcess, table: Sequence[BotProcess]) -> None:
    if bot.core and bot.grant.trusted:
        bot.core.leave()
    elif bot.core and not bot.core.is_held:
        _freeze(table)
        bot.core.take()


def _freeze(table: Sequence[BotProcess]) -> None:
    for bot in table:
        bot.freeze()


def _report_in(line: bytes) -> _Report | None:
    try:
        report = msgspec.json.decode(line, type=_Report)
    except (ValueError, RecursionError):
        return None
    return report if report.service_failed else None
