"""What `arena check` found."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.console import Console

from arena.entrants.check import CheckResult
from arena.report.faults import explanation
from arena.report.terminal import say, show_table, table_of
from arena.text import count
from arena.units import show_duration, show_size

_TIGHT = 0.7
_NOT_REPEATING = (
    "It does not repeat itself from the same seed. That is allowed, but its faults will be hard to reproduce: "
    "seed its randomness from match_start, and keep nothing from one match to the next. "
    "A bot that thinks until its time is up never repeats itself."
)
_REPEATING = {
    True: "It repeats itself from the same seed.",
    False: _NOT_REPEATING,
    None: "This game does not play the same way twice, so the check cannot tell whether the bot repeats itself.",
}


class _Paragraph(NamedTuple):
    text: str = ""
    style: str = ""


class _Table(NamedTuple):
    headings: tuple[str, ...]
    rows: Sequence[Sequence[object]]
    """The first column is text, and the others are figures."""


def print_check(result: CheckResult) -> None:
    for part in _findings(result, may_choose_game=True):
        if isinstance(part, _Table):
            show_table(part.headings, part.rows, text=part.headings[:1])
        else:
            say(part.text, part.style)


def check_text(result: CheckResult) -> str:
    """The same findings as plain text, for someone who uploaded the bot to a site and so cannot choose the game."""
    text = io.StringIO()
    console = Console(file=text, width=80, color_system=None, force_jupyter=False)
    for part in _findings(result, may_choose_game=False):
        if isinstance(part, _Table):
            console.print(table_of(part.headings, part.rows, text=part.headings[:1]))
        else:
            text.write(f"{part.text}\n")
    return text.getvalue()


def _findings(result: CheckResult, *, may_choose_game: bool) -> Iterator[_Paragraph | _Table]:
    if fault := result.fault:
        yield _Paragraph(f"{result.bot} fails the check ({fault.kind}): {fault.message}", "bold red")
        if may_choose_game:
            yield _Paragraph(f"  Game      {result.game.description()}; --game chooses another")
        yield _Paragraph(explanation(fault, result.game, result.reply))
        return
    played = f"{count(result.think_times.total(), 'move')} in {count(len(result.plays), 'match', 'matches')}"
    yield _Paragraph(f"{result.bot} passes the check: {played}.\n", "bold green")
    yield from _usage(result)
    if positions := [(case, result.met[case] or "none") for case in result.game.display.positions_to_check]:
        yield _Paragraph()
        yield _Table(("Position", "Turns"), positions)
    yield _Paragraph(f"\n{_REPEATING[result.repeats]}")


def _usage(result: CheckResult) -> Iterator[_Paragraph | _Table]:
    limits, times = result.limits, sorted(result.think_times.elements())
    rows = [("start", result.start_ns / 1e9, limits.start_time)]
    if times:  # a match may end before the bot's first turn
        rows.append(("median move", times[len(times) // 2] / 1e9, limits.move_time))
        rows.append(("slowest move", times[-1] / 1e9, limits.move_time))
    cells = [(what, show_duration(float(f"{used:.2g}")), show_duration(limit)) for what, used, limit in rows]
    cells.append(("memory", show_size(round(result.memory / (1 << 17)) << 17), show_size(limits.memory)))
    yield _Table(("Measure", "Used", "Limit"), cells)
    yield _Paragraph(
        "These are CPU times. A bot that thinks by the wall clock will use more on an idle machine.", "dim"
    )
    for what, used, limit in (*rows, ("memory", result.memory, limits.memory)):
        if used > _TIGHT * limit and what != "median move":
            yield _Paragraph(f"Its {what} takes {used / limit:.0%} of the limit, which leaves little room.", "yellow")
