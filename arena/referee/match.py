"""Refereeing one match."""

from collections.abc import Callable

import msgspec

from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError, Fault
from arena.referee.game import Game
from arena.referee.limits import Limits
from arena.referee.pool import Program, Unstartable
from arena.referee.usage import Usage, as_text
from arena.sandbox.launcher import Launcher
from arena.text import one_line


class _Ready(msgspec.Struct):
    ready: bool


def referee_match(game: Game, seat_bot: Callable[[int], BotProcess], limits: Limits) -> Fault | None:
    """Play `game` to its end or to the first fault. `seat_bot` gives a seat's process, new or already greeted."""
    table: list[BotProcess] = []
    fault = _take_seats(game, seat_bot, limits, table) or _play(game, table, limits)
    if fault:
        game.forfeit(fault.seat)
    for seat, bot in enumerate(table):
        bot.unsent += game.notices(seat) if len(table) == 4 else b""
        bot.freeze()
    return fault


def failure_to_start(launcher: Launcher, program: Program, limits: Limits, hello: bytes) -> Unstartable | None:
    """Start a program just to see whether it answers `hello`."""
    if isinstance(program, Unstartable):
        return program
    bot = BotProcess(launcher, program, limits, Usage(limits.log_kept))
    try:
        _greet(bot, hello)
    except BotError as error:
        bot.kill()
        return Unstartable(str(error), bot.last_words())
    finally:
        bot.kill()
    return None


def _take_seats(
    game: Game, seat_bot: Callable[[int], BotProcess], limits: Limits, table: list[BotProcess]
) -> Fault | None:
    for seat in range(4):
        bot = None
        try:
            bot = seat_bot(seat)
            if not bot.greeted:
                _greet(bot, game.hello())
        except BotError as error:
            return _fault(seat, error, bot, None)
        bot.bank_ns = round(limits.time_bank * 1e9)
        table.append(bot)
    return None


def _greet(bot: BotProcess, hello: bytes) -> None:
    try:
        line = bot.greet(hello)
    except BotError as error:
        if error.kind in ("crash", "timeout"):
            raise BotError("start", f"before answering hello, {error}") from None
        raise
    try:
        if msgspec.json.decode(line, type=_Ready).ready:
            return
    except (ValueError, RecursionError):
        pass
    raise _protocol_error(line, 'the answer to hello is {"ready":true}')


def _play(game: Game, table: list[BotProcess], limits: Limits) -> Fault | None:
    time_ms = round(limits.move_time * 1000)
    while (seat := game.seat) >= 0:
        bot = table[seat]
        turn = game.turn(time_ms, bot.bank_ns // 1_000_000)
        try:
            line = bot.ask(turn, table)
            game.reply(line)
        except game.malformed as error:
            return _fault(seat, _protocol_error(line, str(error)), bot, turn)
        except game.illegal as error:
            return _fault(seat, BotError("illegal", str(error)), bot, turn)
        except BotError as error:
            return _fault(seat, error, bot, turn)
    return None


def _protocol_error(line: bytes, problem: str) -> BotError:
    hint = "" if line.lstrip().startswith(b'{"') else ". Stdout is for replies alone: log to stderr"
    return BotError("protocol", f"sent `{one_line(as_text(line[:400]), 100)}`, but {one_line(problem)}{hint}")


def _fault(seat: int, error: BotError, bot: BotProcess | None, turn: bytes | None) -> Fault:
    if bot:
        bot.kill()
    last_turn = None if turn is None else turn.splitlines()[-1].decode()
    return Fault(seat, error.kind, str(error), bot.last_words() if bot else error.log, last_turn)
