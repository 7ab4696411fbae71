"""The result of a Swiss or a knockout by its own rules, which need not agree with the ratings."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from arena.report.terminal import say, show_table
from arena.store.reader import Database, reporting_damage
from arena.store.records import Tie


def print_ties(database: Database) -> None:
    if ties := database.ties():
        with reporting_damage(database.folder):
            seated = {bot for tie in ties for bot in (tie.first, tie.second) if bot is not None}
            names = {bot: database.bots[bot].name for bot in seated}
        (_print_knockout if database.settings.format == "knockout" else _print_swiss)(ties, names)


def _print_swiss(ties: list[Tie], names: dict[int, str]) -> None:
    tally: dict[int, Counter[str]] = {bot: Counter() for bot in names}
    for tie in ties:
        for bot in (tie.first, tie.second):
            if bot is not None and tie.decided_by:
                result = "won" if tie.winner == bot else "lost"
                tally[bot][tie.decided_by if tie.decided_by in ("bye", "draw") else result] += 1
    points = {bot: results["won"] + results["bye"] + results["draw"] / 2 for bot, results in tally.items()}
    state = "after" if all(tie.decided_by for tie in ties) else "during"
    say(f"\nSwiss points {state} round {len({tie.round for tie in ties})}", "bold")
    show_table(
        ["#", "Bot", "Points", "Won", "Drawn", "Lost", "Byes"],
        [
            [
                1 + sum(other > points[bot] for other in points.values()),
                names[bot],
                f"{points[bot]:.1f}",
                *(tally[bot][result] for result in ("won", "draw", "lost", "bye")),
            ]
            for bot in sorted(names, key=lambda bot: (-points[bot], names[bot]))
        ],
    )


def _print_knockout(ties: list[Tie], names: dict[int, str]) -> None:
    rounds = [list(meetings) for _, meetings in groupby(ties, lambda tie: tie.round)]
    for number, meetings in enumerate(rounds, 1):
        say("\n" + {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}.get(len(meetings), f"Round {number}"), "bold")
        for tie in meetings:
            say(f"  {_tie_sentence(tie, names)}")
    if len(rounds[-1]) == 1 and (winner := rounds[-1][0].winner) is not None:
        say(f"\nWinner: {names[winner]}", "bold")


def _tie_sentence(tie: Tie, names: dict[int, str]) -> str:
    if tie.second is None:
        return f"{names[tie.first]} has a bye"
    sides = [(names[tie.first], tie.first_wins), (names[tie.second], tie.second_wins)]
    if tie.winner is None:
        return f"{sides[0][0]} against {sides[1][0]}: not decided"
    (winner, won), (loser, lost) = sides if tie.winner == tie.first else reversed(sides)
    how = {"wins": f"{won}-{lost}", "walkover": "by walkover"}.get(tie.decided_by or "")
    return f"{winner} beat {loser} {how or f'on {tie.decided_by}, after {won}-{lost}'}"
