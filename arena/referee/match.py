"""Refereeing one match."""

from collections.abc import Callable, Iterable
from functools import partial

from arena.game.messages import turn_to_store
from arena.game.session import Session
from arena.referee.agents import ask_with_care
from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError, Fault
from arena.referee.grants import NO_GRANT, Grant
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
    journal: Journal | None = None,
) -> list[Fault]:
    """Play to the end, and return the faults. `seat_bot` gives each of `seats` its process, new or already greeted.

    Without a `journal`, the bots' notes are dropped, and the lines of their logs get no labels.
    """
    bots: dict[int, BotProcess] = {}
    faults = _take_seats(session, seats, seat_bot, bots, journal)
    has_begun = not faults or session.seat >= 0
    while fault := _play(session, bots, journal):
        faults.append(fault)
        session.forfeit(fault.seat)
    for seat, bot in bots.items():
        bot.unsent += session.notices(seat) if has_begun else b""
        bot.freeze()
        if journal:
            bot.log.label = partial(str, journal.label(seat, "end"))  # an idle process must not keep the match alive
    return faults


def failure_to_start(
    launcher: Launcher, program: Program, limits: Limits, hello: bytes, grant: Grant = NO_GRANT
) -> Unstartable | None:
    """Start a program just to see whether it answers `hello`."""
    if isinstance(program, Unstartable):
        return program
    bot = BotProcess(launcher, program, limits, Usage(limits.log_kept), grant)
    try:
        _greet(bot, hello)
    except BotError as error:
        bot.kill()
        return Unstartable(bot.secrets.hide(str(error)), bot.log.last_words(), error.cause)
    finally:
        bot.kill()
    return None


def _take_seats(
    session: Session,
    seats: Iterable[int],
    seat_bot: Callable[[int], BotProcess],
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
            bot.bank_ns = round(bot.limits.time_bank * 1e9)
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
        raise _protocol_error(bot.secrets.hide(line), EXPECTED)


def _play(session: Session, bots: dict[int, BotProcess], journal: Journal | None) -> Fault | None:
    """Up to the next fault."""
    table, next_turn, take_reply = list(bots.values()), session.turn, session.reply
    while (seat := session.seat) >= 0:
        bot = bots[seat]
        turn = next_turn(bot.move_ms, bot.bank_ns // 1_000_000)
        try:
            line = ask_with_care(bot, turn, table) if bot.needs_care else bot.ask(turn, table)
            if line.find(b'"note"') >= 0:  # `in` first tries the bytes as a number, which costs more than the search
                line, note = split_note(line, turn)
                if note and journal:
                    journal.add_note(seat, bot.secrets.hide(note))
            take_reply(line)
        except session.malformed as error:
            return _fault(seat, _protocol_error(line, str(error)), bot, turn)
        except session.illegal as error:
            return _fault(seat, BotError("illegal", str(error)), bot, turn)
        except BotError as error:
            return _fault(seat, error, bot, turn)
    return None


def _protocol_error(line: bytes, problem: str) -> BotError:
    hint = "" if line.lstrip().startswith(b'{"') else ". Stdout is for replies alone: log to stderr"
    if b'"service_failed"' in line:
        hint = ". Only a bot with `trusted: true` may report that"
    return BotError("protocol", f"sent `{one_line(as_text(line[:400]), 100)}`, but {one_line(problem)}{hint}")


def _fault(seat: int, error: BotError, bot: BotProcess | None, turn: bytes | None) -> Fault:
    if bot:
        bot.kill()
    last_turn = None if turn is None else turn_to_store(turn.splitlines()[-1])
    cause = error.cause if error.kind == "start" else None
    message = bot.secrets.hide(str(error)) if bot else str(error)
    return Fault(seat, error.kind, message, bot.log.last_words() if bot else error.log, last_turn, cause)
