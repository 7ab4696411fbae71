"""The statistics, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from arena.report.estimates import estimates_of
from arena.report.standings import print_standings
from arena.report.terminal import TERMINAL, Printer
from arena.results import Results
from arena.results.aliases import Alias
from arena.results.faults_and_times import FaultCount, Forfeit, ThinkTime
from arena.results.rows import Checkpoint, HeadToHead, Partnership
from arena.text import figure, figures, one_line
from arena.units import show_duration

TWO_OPPONENTS = "Each match counts against both opponents, so a bot's records add up to twice its matches."
_RATE = "Rate (95% interval)"
_WIDEST_GRID = 10  # bots


def overview(results: Results) -> list[str]:
    points = ["points"] if "points" in results.database.game.storage.table_names else []
    partners = ["partners"] if results.database.settings.partners == "mixed" else []
    rivals = ["head_to_head"] if results.database.game.side_count > 1 else []
    return ["standings", *points, *rivals, *partners, "think_times", "fault_counts"]


def print_stats(results: Results, only: str | None, out: Printer = TERMINAL) -> None:
    """The overview, or one table in full."""
    for name in [only] if only else overview(results):
        if name == "standings":
            print_standings(results, out)
        elif name == "points":
            _print_points(out, results, is_alone=bool(only))
        else:
            _print_section(out, results, name, is_alone=bool(only))


def _print_points(out: Printer, results: Results, *, is_alone: bool) -> None:
    tables = results.database.game.display.points_tables(list(results.table("points").rows))
    for place, table in enumerate(tables):
        out.say(table.title if is_alone and not place else f"\n{table.title}", "bold")
        if table.rows:
            out.table(table.headings, table.rows)
        else:
            out.say("None.")


def _print_section(out: Printer, results: Results, name: str, *, is_alone: bool) -> None:
    """One table under its title. Among others, a long one is summed up."""
    game = results.database.game
    title, print_rows = _SECTIONS[name]
    if name == "head_to_head" and game.is_ranked_by_score:
        title = "Head to head: mean score"
    elif name == "head_to_head" and game.side_count > 2:
        title = "Head to head: matches finished ahead"
    if name in _SUMMARIES and not is_alone:
        print_rows = _SUMMARIES[name]
    out.say(title if is_alone else f"\n{title}", "bold")
    rows = list(results.table(name).rows)
    if not rows:
        out.say("None.")
        return
    print_rows(out, rows)
    if name == "head_to_head" and results.database.settings.partners == "mixed":
        out.say(TWO_OPPONENTS, "dim")
    has_rates = name in _SUMMARIES and (is_alone or not game.is_ranked_by_score)
    if has_rates and any(row.draws for row in rows):
        out.say("In a rate, a draw counts as half a win.", "dim")


def _scores(rows: Sequence[HeadToHead | Partnership]) -> list[str]:
    return figures([row.score if isinstance(row, HeadToHead) else None for row in rows])


def _grid(rows: Sequence[HeadToHead], bots: Sequence[str]) -> dict[str, Sequence[object]]:
    rates = {row[:2]: score or f"{row.win_rate:.0%}" for row, score in zip(rows, _scores(rows), strict=True)}
    against = {f"v {place}": [rates.get((bot, other), "") for bot in bots] for place, other in enumerate(bots, 1)}
    return {"#": range(1, len(bots) + 1), "Bot": bots, **against}


def _rate(row: HeadToHead | Partnership) -> str:
    return f"{row.win_rate:.0%} ({100 * row.low:.0f} to {100 * row.high:.0f})"


def _print_partners(out: Printer, rows: list[Partnership]) -> None:
    cells = []
    for bot, partnerships in groupby(rows, lambda row: row.bot):
        by_rate = sorted(partnerships, key=lambda row: -row.win_rate)
        best, worst = by_rate[0], by_rate[-1]
        cells.append([bot, best.partner, _rate(best), worst.partner, _rate(worst)])
    headings = ["Bot", "Best with", _RATE, "Worst with", _RATE]
    out.table(headings, cells, text=["Bot", "Best with", "Worst with"])
    out.say("`--table partners` lists every partnership.", "dim")


def _print_rivals(out: Printer, rows: list[HeadToHead]) -> None:
    by_bot = {bot: list(meetings) for bot, meetings in groupby(rows, lambda row: row.bot)}
    if len(by_bot) <= _WIDEST_GRID and out.fits(grid := _grid(rows, list(by_bot))):
        out.table(list(grid), zip(*grid.values(), strict=True))
        return
    cells, scores = [], dict(zip(rows, _scores(rows), strict=True))
    for bot, meetings in by_bot.items():
        worst = min(meetings, key=lambda row: row.win_rate if row.score is None else row.score)
        ahead, behind = sum(row.win_rate > 0.5 for row in meetings), sum(row.win_rate < 0.5 for row in meetings)
        result = scores[worst] or f"{worst.wins}/{worst.matches}"
        cells.append([bot, ahead, len(meetings) - ahead - behind, behind, worst.opponent, result])
    headings = ["Bot", "Ahead of", "Level", "Behind", "Worst against", "Won" if rows[0].score is None else "Score"]
    out.table(headings, cells, text=["Bot", "Worst against"])
    out.say("`--table head-to-head` lists every pairing.", "dim")


def _print_pairings(out: Printer, rows: Sequence[HeadToHead | Partnership]) -> None:
    other = rows[0]._fields[1].capitalize()
    out.columns(
        {
            "Bot": [row.bot for row in rows],
            other: [row[1] for row in rows],
            "Score": _scores(rows),
            "Won": [f"{row.wins}/{row.matches}" for row in rows],
            "Drawn": [row.draws for row in rows],
            _RATE: [_rate(row) for row in rows],
            "Margin": [figure(row.margin, "+z.2f") for row in rows],
        },
        text=["Bot", other],
        lesser=["Drawn", "Margin"],
    )


def _print_think_times(out: Printer, rows: list[ThinkTime]) -> None:
    headings = ["Bot", "Moves", "Median", "90%", "99%", "Longest"]
    out.table(headings, [_time_cells(row, row[2:6]) for row in rows])
    if waiting := [row for row in rows if row.wait_max_ms]:
        out.say("\nWaiting per move", "bold")
        out.table(headings, [_time_cells(row, row[6:]) for row in waiting])


def _time_cells(row: ThinkTime, times_ms: Sequence[float]) -> list[str]:
    return [row.bot, f"{row.moves:,}", *(show_duration(float(f"{ms:.2g}") / 1000) for ms in times_ms)]


def _print_fault_counts(out: Printer, rows: list[FaultCount]) -> None:
    out.table(["Bot", "Kind", "Faults"], rows, text=["Bot", "Kind"])


def _print_faults(out: Printer, rows: list[Forfeit]) -> None:
    if out is not TERMINAL:  # there a column would fold the messages, which people search with grep
        cells = [[row.match, row.bot, row.kind, one_line(row.message)] for row in rows]
        out.table(["Match", "Bot", "Kind", "Message"], cells, text=["Bot", "Kind", "Message"])
        return
    for row in rows:
        out.say(f"{row.match}  {row.bot}  {row.kind}: {one_line(row.message)}".removesuffix(": "))


def _print_aliases(out: Printer, rows: list[Alias]) -> None:
    out.table(["Bot", "Alias"], rows, text=["Bot", "Alias"])


def _print_history(out: Printer, rows: list[Checkpoint]) -> None:
    points = [(row, each) for row, each in zip(rows, estimates_of(rows), strict=True) if each]
    cells = [[row.matches, row.bot, each.text, each.interval_text] for row, each in points]
    out.table(["Matches", "Bot", points[0][1].name, "95% interval"], cells)


_SECTIONS: dict[str, tuple[str, Callable[[Printer, list[Any]], None]]] = {
    "aliases": ("Aliases", _print_aliases),
    "partners": ("Partners: matches won together", _print_pairings),
    "head_to_head": ("Head to head: matches won", _print_pairings),
    "think_times": ("CPU time per move", _print_think_times),
    "fault_counts": ("Faults", _print_fault_counts),
    "faults": ("Faults", _print_faults),
    "history": ("The standings as the tournament went on", _print_history),
}
_SUMMARIES: dict[str, Callable[[Printer, list[Any]], None]] = {
    "head_to_head": _print_rivals,
    "partners": _print_partners,
}
