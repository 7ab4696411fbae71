"""Refereeing one match."""

from collections.abc import Callable, Iterable
from functools import partial

from arena.game.messages import turn_to_store
from arena.game.session import Session
from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError, Fault
from arena.referee.greeting import EXPECTED, is_ready
from arena.referee.journal import Journal
from arena.referee.limits import Limits
from arena.referee.notes import split_note
from arena.referee.pool import Program, Unstartable
from arena.referee.usage import Usage, as_text
from arena.sandbox.launcher import Launcher
from arena.text import one_line


def referee_match(
    session: Session,
    seats: Iterable[int],
    seat_bot: Callable[[int], BotProcess],
    limits: Limits,
    journal: Journal | None = None,
) -> list[Fault]:
    """Play to the end, and return the faults. `seat_bot` gives each of `seats` its process, new or already greeted.

    Without a `journal`, the bots' notes are dropped, and the lines of their logs get no labels.
    """
    bots: dict[int, BotProcess] = {}
    faults = _take_seats(session, seats, seat_bot, limits, bots, journal)
    has_begun = not faults or session.seat >= 0
    while fault := _play(session, bots, limits, journal):
        faults.append(fault)
        session.forfeit(fault.seat)
    for seat, bot in bots.items():
        bot.unsent += session.notices(seat) if has_begun else b""
        bot.freeze()
        if journal:
            bot.log.label = partial(str, journal.label(seat, "end"))  # an idle process must not keep the match alive
    return faults


def failure_to_start(launcher: Launcher, program: Program, limits: Limits, hello: bytes) -> Unstartable | None:
    """Start a program just to see whether it answers `hello`."""
    if isinstance(program, Unstartable):
        return program
    bot = BotProcess(launcher, program, limits, Usage(limits.log_kept))
    try:
        _greet(bot, hello)
    except BotError as error:
        bot.kill()
        return Unstartable(str(error), bot.log.last_words(), error.cause)
    finally:
        bot.kill()
    return None


def _take_seats(
    session: Session,
    seats: Iterable[int],
    seat_bot: Callable[[int], BotProcess],
    limits: Limits,
    bots: dict[int, BotProcess],
    journal: Journal | None,
) -> list[Fault]:
    faults = []
    for seat in seats:
        bot = None
        try:
            bot = seat_bot(seat)
            if not bot.greeted:
                if journal:
                    bot.log.label = partial(journal.label, seat, "start")
                _greet(bot, session.hello())
        except BotError as error:
            faults.append(_fault(seat, error, bot, None))
            session.forfeit(seat)
            if session.seat < 0:
                break
        else:
            bot.bank_ns = round(limits.time_bank * 1e9)
            bots[seat] = bot
            if journal:
                bot.log.label = partial(journal.label, seat)
    return faults


def _greet(bot: BotProcess, hello: bytes) -> None:
    try:
        line = bot.greet(hello)
    except BotError as error:
        if error.kind in ("crash", "timeout"):
            cause = "silence" if error.kind == "timeout" else error.cause
            raise BotError("start", f"before answering hello, {error}", cause=cause) from None
        raise
    if not is_ready(line):
        raise _protocol_error(line, EXPECTED)


def _play(session: Session, bots: dict[int, BotProcess], limits: Limits, journal: Journal | None) -> Fault | None:
    """Up to the next fault."""
    time_ms, table = round(limits.move_time * 1000), list(bots.values())
    while (seat := session.seat) >= 0:
        bot = bots[seat]
        turn = session.turn(time_ms, bot.bank_ns // 1_000_000)
        try:
            line = bot.ask(turn, table)
            if b'"note"' in line:
                line, note = split_note(line, turn)
                if note and journal:
                    journal.add_note(seat, note)
            session.reply(line)
        except session.malformed as error:
            return _fault(seat, _protocol_error(line, str(error)), bot, turn)
        except session.illegal as error:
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
    last_turn = None if turn is None else turn_to_store(turn.splitlines()[-1])
    cause = error.cause if error.kind == "start" else None
    return Fault(seat, error.kind, str(error), bot.log.last_words() if bot else error.log, last_turn, cause)
