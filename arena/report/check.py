"""What `arena check` found."""

from arena.entrants.check import CheckResult
from arena.report.faults import explanation
from arena.report.terminal import say, show_table
from arena.text import count
from arena.units import show_duration, show_size

_TIGHT = 0.7
_NOT_REPEATING = (
    "It does not repeat itself from the same seed. That is allowed, but its faults will be hard to reproduce: "
    "seed its randomness from match_start, and keep nothing from one match to the next. "
    "A bot that thinks until its time is up never repeats itself."
)


def print_check(result: CheckResult, *, may_choose_game: bool = True) -> None:
    if fault := result.fault:
        say(f"{result.bot} fails the check ({fault.kind}): {fault.message}", "bold red")
        if may_choose_game:
            say(f"  Game      {result.game.description()}; --game chooses another")
        say(explanation(fault, result.game, result.reply))
        return
    played = f"{count(result.think_times.total(), 'move')} in {count(len(result.plays), 'match', 'matches')}"
    say(f"{result.bot} passes the check: {played}.\n", "bold green")
    _print_usage(result)
    if positions := [(case, result.met[case] or "none") for case in result.game.display.positions_to_check]:
        say()
        show_table(("Position", "Turns"), positions, text=("Position",))
    say("\nIt repeats itself from the same seed." if result.repeats else f"\n{_NOT_REPEATING}")


def _print_usage(result: CheckResult) -> None:
    limits, times = result.limits, sorted(result.think_times.elements())
    rows = [
        ("start", result.start_ns / 1e9, limits.start_time),
        ("median move", times[len(times) // 2] / 1e9, limits.move_time),
        ("slowest move", times[-1] / 1e9, limits.move_time),
    ]
    cells = [(what, show_duration(float(f"{used:.2g}")), show_duration(limit)) for what, used, limit in rows]
    cells.append(("memory", show_size(round(result.memory / (1 << 17)) << 17), show_size(limits.memory)))
    show_table(("Measure", "Used", "Limit"), cells, text=("Measure",))
    say("These are CPU times. A bot that thinks by the wall clock will use more on an idle machine.", "dim")
    for what, used, limit in (rows[0], rows[2], ("memory", result.memory, limits.memory)):
        if used > _TIGHT * limit:
            say(f"Its {what} takes {used / limit:.0%} of the limit, which leaves little room.", "yellow")
