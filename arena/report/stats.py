"""The statistics, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import Any

from arena.report.standings import print_standings
from arena.report.terminal import say, show_columns, show_table
from arena.results import Results
from arena.results.conduct import FaultCount, Forfeit, ThinkTime
from arena.results.ranking import Checkpoint, HeadToHead
from arena.text import figure, one_line
from arena.units import show_duration

_WIDEST_GRID = 10  # bots whose head-to-head grid fits 80 columns


def overview(results: Results) -> list[str]:
    points = ["points"] if "points" in results.database.game.table_names else []
    return ["standings", *points, "head_to_head", "think_times", "fault_counts"]


def print_stats(results: Results, only: str | None) -> None:
    """The overview, or one table in full."""
    for name in [only] if only else overview(results):
        if name == "standings":
            print_standings(results)
            continue
        if name == "points":
            for place, table in enumerate(results.database.game.points_tables(list(results.table(name).rows))):
                say(table.title if only and not place else f"\n{table.title}", "bold")
                show_table(table.headings, table.rows) if table.rows else say("None.")
            continue
        title, print_rows = _SECTIONS[name]
        if name == "head_to_head" and not only:
            print_rows = _print_rivals
        say(title if only else f"\n{title}", "bold")
        if rows := list(results.table(name).rows):
            print_rows(rows)
            if name == "head_to_head" and results.ranking.draws:
                say("In a rate, a draw counts as half a win.", "dim")
        else:
            say("None.")


def _print_rivals(rows: list[HeadToHead]) -> None:
    by_bot = {bot: list(meetings) for bot, meetings in groupby(rows, lambda row: row.bot)}
    if len(by_bot) <= _WIDEST_GRID:
        rates = {(row.bot, row.opponent): f"{row.win_rate:.0%}" for row in rows}
        show_table(
            ["#", "Bot", *(f"v {place}" for place in range(1, len(by_bot) + 1))],
            [[place, bot, *(rates.get((bot, other), "") for other in by_bot)] for place, bot in enumerate(by_bot, 1)],
        )
        return
    cells = []
    for bot, meetings in by_bot.items():
        worst = min(meetings, key=lambda row: row.win_rate)
        ahead, behind = sum(row.win_rate > 0.5 for row in meetings), sum(row.win_rate < 0.5 for row in meetings)
        cells.append(
            [bot, ahead, len(meetings) - ahead - behind, behind, worst.opponent, f"{worst.wins}/{worst.matches}"]
        )
    show_table(["Bot", "Ahead of", "Level", "Behind", "Worst against", "Won"], cells, text=["Bot", "Worst against"])
    say("`--table head-to-head` lists every pairing.", "dim")


def _print_pairings(rows: list[HeadToHead]) -> None:
    show_columns(
        {
            "Bot": [row.bot for row in rows],
            "Opponent": [row.opponent for row in rows],
            "Won": [f"{row.wins}/{row.matches}" for row in rows],
            "Drawn": [row.draws for row in rows],
            "Rate": [f"{row.win_rate:.0%}" for row in rows],
            "Margin": [figure(row.margin, "+z.2f") for row in rows],
        },
        text=["Bot", "Opponent"],
    )


def _print_think_times(rows: list[ThinkTime]) -> None:
    show_table(
        ["Bot", "Moves", "Median", "90%", "99%", "Longest"],
        [[row.bot, f"{row.moves:,}", *(show_duration(float(f"{ms:.2g}") / 1000) for ms in row[2:])] for row in rows],
    )


def _print_fault_counts(rows: list[FaultCount]) -> None:
    show_table(["Bot", "Kind", "Faults"], rows, text=["Bot", "Kind"])


def _print_faults(rows: list[Forfeit]) -> None:
    for row in rows:
        say(f"{row.match}  {row.bot}  {row.kind}: {one_line(row.message)}")


def _print_history(rows: list[Checkpoint]) -> None:
    show_table(
        ["Matches", "Bot", "Elo", "Low", "High"],
        [[row.matches, row.bot, *(figure(elo, "z.0f") for elo in (row.elo, row.low, row.high))] for row in rows],
    )


_SECTIONS: dict[str, tuple[str, Callable[[list[Any]], None]]] = {
    "head_to_head": ("Head to head: matches won", _print_pairings),
    "think_times": ("CPU time per move", _print_think_times),
    "fault_counts": ("Faults", _print_fault_counts),
    "faults": ("Faults", _print_faults),
    "history": ("Ratings as the tournament went on", _print_history),
}
