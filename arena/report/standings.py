"""The standings, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from arena.report.rounds import print_rounds
from arena.report.terminal import figure, say, show_table
from arena.results import Results
from arena.results.ranking import Standing
from arena.store.reader import Database
from arena.text import count, rank_range

UNPROTECTED = "Warning: these bots ran without the sandbox, so a bot could have read the cards or altered the results."


def print_standings(results: Results) -> None:
    settings, standings = results.database.settings, results.ranking.standings
    counted = results.ranking.matches
    form = settings.format + (", mixed partners" if settings.partners == "mixed" else "")
    say(f"{results.name}: {count(counted, 'match', 'matches')} ({form}, {settings.rules.name})", "bold")
    print_rounds(results.database)
    _print_ratings(results)
    unplayed = [row.bot for row in standings if row.status == "unplayed"]
    notes = [f"Benched: {row.bot}: {row.reason}" for row in standings if row.status == "benched"]
    if unplayed:
        notes.append(f"No rated matches yet: {', '.join(unplayed)}")
    if split := stored_and_counted(results.database):
        notes.append(split)
    if notes:
        say("\n" + "\n".join(notes))
    if settings.protection == "none":
        say(f"\n{UNPROTECTED}", "yellow")


def stored_and_counted(database: Database) -> str | None:
    """Why the ratings rest on fewer matches than are stored, if they do."""
    stored, counted = 2 * database.pair_count(), 2 * database.counted_pairs()
    if stored == counted:
        return None
    return (
        f"{counted:,} of the {stored:,} stored matches count for the ratings. "
        f"Not counted: {count(stored - counted, 'match', 'matches')} of benched, removed or replaced bots."
    )


def _print_ratings(results: Results) -> None:
    rated = [row for row in results.ranking.standings if row.status == "rated"]
    groups = [[row for row in rated if row.group == group] for group in dict.fromkeys(row.group for row in rated)]
    ranked = [rows for rows in groups if len(rows) > 1]
    if len(ranked) > 1:
        say(f"\nNo results link these {len(ranked)} groups, so ratings compare only within a group.")
    for rows in ranked:
        say(f"\nGroup {rows[0].group}" if len(ranked) > 1 else "", "bold")
        _print_group(rows, results.anchor[0] if results.anchor else None)
    if ranked:
        say("\nMargin is the mean lead in points per deal.", "dim")
        if any(row.faults for row in rated):
            say("It scores a forfeit as the worst finish that the match could have had.", "dim")
    if any(None in (row.low, row.high) for rows in ranked for row in rows):
        say('"At least" and "at most" follow from clean sweeps: trust the bound, not the Elo.', "dim")
        if results.anchor is None and any(None not in (row.low, row.high) for row in rated):
            say("Sweeps blur the mean and so widen every interval. --anchor BOT=ELO avoids that.", "dim")
    if alone := [rows[0].bot for rows in groups if len(rows) == 1]:
        say(f"\nToo few different tables yet to tell these bots from their partners: {', '.join(alone)}")
    if len(rated) == 2 and ranked:
        say(f"\n{_comparison(results, *rated)}")


def _print_group(rows: Sequence[Standing], anchor: str | None) -> None:
    headings = ["#", "Bot", "Elo", "95% interval", "Rank range", "Won", "Margin", "Faults"]
    shown = len(headings) if any(row.faults for row in rows) else -1
    cells = [
        [
            row.rank,
            row.bot,
            figure(row.elo, ".0f"),
            "anchor" if row.bot == anchor else _interval(row.low, row.high),
            rank_range(row.rank_low or 0, row.rank_high or 0),
            f"{row.wins}/{row.matches}",
            figure(row.margin, "+z.2f"),
            row.faults or "",
        ][:shown]
        for row in rows
    ]
    show_table(headings[:shown], cells)


def _interval(low: float | None, high: float | None) -> str:
    if low is None:
        return "unbounded" if high is None else f"at most {high:z.0f}"
    return f"at least {low:z.0f}" if high is None else f"{low:z.0f} to {high:z.0f}"


def _comparison(results: Results, first: Standing, second: Standing) -> str:
    lead, low, high = results.ranking.difference(first.bot, second.bot)
    record = f"won {first.wins:,} of {count(first.matches, 'match', 'matches')}"
    if low is not None and low > 0:
        size = f"at least {low:.0f} Elo (95% confidence)"
        if high is not None:
            size = f"{lead:.0f} Elo (95% interval {_interval(low, high)})"
        return f"{first.bot} is stronger than {second.bot} by {size}: it {record}."
    interval = f"95% interval {_interval(low, high)}" if high is not None else f"it could be as low as {low:z.0f}"
    return (
        f"These matches do not show which is stronger: {first.bot} {record} against {second.bot}, "
        f"a lead of {lead:.0f} Elo ({interval})."
    )
