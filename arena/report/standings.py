"""The standings, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from arena.game import Game
from arena.report.rounds import print_rounds
from arena.report.terminal import TERMINAL, Printer
from arena.results import Results
from arena.results.ranking import Standing, by_place
from arena.store.reader import Database
from arena.store.records import LADDER
from arena.text import count, figure, rank_range

UNPROTECTED = "Warning: these bots ran without the sandbox, so a bot could have read the cards or altered the results."
_ENOUGH_FOR_A_SWISS = 20
SHORT_SWISS = (
    f"With fewer than {_ENOUGH_FOR_A_SWISS} matches a meeting, a Swiss stretches the ratings apart, and their "
    "intervals are too narrow."
)
STAKES_VARY = "The stakes vary in this game, and Elo counts only matches won, not by how much: judge by the margin."


def print_standings(results: Results, out: Printer = TERMINAL) -> None:
    settings, standings = results.database.settings, results.ranking.standings
    counted = results.ranking.matches
    form = settings.format + (", mixed partners" if settings.partners == "mixed" else "")
    out.say(f"{results.name}: {count(counted, 'match', 'matches')} ({form}, {results.database.game.label()})", "bold")
    if unfinished := unfinished_note(results):
        out.say(unfinished, "yellow")
    print_rounds(results.database, out)
    _print_ratings(out, results)
    unplayed = [row.bot for row in standings if row.status == "unplayed"]
    notes = [f"Benched: {row.bot}: {row.reason}" for row in standings if row.status == "benched"]
    notes += [provisional_note(row, settings.matches) for row in standings if row.status == "provisional"]
    if unplayed:
        notes.append(f"No rated matches yet: {', '.join(unplayed)}")
    if split := stored_and_counted(results.database):
        notes.append(split)
    if repeats := results.ranking.repeats:
        notes.append(repeats_note(repeats))
    if settings.format == "swiss" and settings.matches < _ENOUGH_FOR_A_SWISS and counted:
        notes.append(SHORT_SWISS)
    if notes:
        out.say("\n" + "\n".join(notes))
    if settings.protection == "none":
        out.say(f"\n{UNPROTECTED}", "yellow")


def provisional_note(row: Standing, needed: int) -> str:
    elo = "" if row.elo is None else f", about {row.elo:.0f} Elo ({_interval(row.low, row.high)})"
    return f"Provisional: {row.bot}, after {row.matches:,} of {needed:,} matches{elo}"


def unfinished_note(results: Results) -> str | None:
    played, planned = results.completion
    if not planned or not results.completion.is_unfinished:
        return None
    return f"Not finished: {played:,} of {planned:,} matches have been played ({100 * played // planned}%)."


def repeats_note(repeats: int) -> str:
    return (
        f"{repeats:,} of the matches only repeat an earlier pair, play for play, and are left out of the Elo. "
        "This game has no chance, so give it an --opening above 0."
    )


def stored_and_counted(database: Database) -> str | None:
    """Why the ratings rest on fewer matches than are stored, if they do."""
    stored, counted = 2 * database.pair_count(), 2 * database.counted_pairs
    if stored == counted:
        return None
    whose = "challenges and benched bots" if database.settings.format == LADDER else "benched, removed or replaced bots"
    return (
        f"{counted:,} of the {stored:,} stored matches count for the ratings. "
        f"Not counted: {count(stored - counted, 'match', 'matches')} of {whose}."
    )


def _print_ratings(out: Printer, results: Results) -> None:
    rated = [row for row in results.ranking.standings if row.status == "rated"]
    anchor = results.anchor[0] if results.anchor else None
    groups = [[row for row in rated if row.group == group] for group in dict.fromkeys(row.group for row in rated)]
    ranked = [rows for rows in groups if len(rows) > 1]
    if len(ranked) > 1:
        out.say(f"\nNo results link these {len(ranked)} groups, so ratings compare only within a group.")
    if ranked and (placed := by_place(results.ranking.standings)):
        out.say()
        _print_places(out, placed, anchor, has_groups=len(ranked) > 1)
    else:
        for rows in ranked:
            out.say(f"\nGroup {rows[0].group}" if len(ranked) > 1 else "", "bold")
            out.columns({"#": [row.rank for row in rows], **_columns(rows, anchor)})
    if ranked:
        _print_key(out, results.database.game, rated)
    if any(None in (row.low, row.high) for rows in ranked for row in rows):
        out.say('"At least" and "at most" are the only limits known: trust them, not the Elo.', "dim")
        if results.anchor is None and any(None not in (row.low, row.high) for row in rated):
            out.say("Such bots widen every interval. --anchor BOT=ELO avoids that.", "dim")
    if alone := ", ".join(rows[0].bot for rows in groups if len(rows) == 1):
        if results.database.settings.format == LADDER:
            out.say(f"\nWaiting for a rival to be ranked: {alone}")
        else:
            out.say(f"\nToo few different tables yet to tell these bots from their partners: {alone}")
    if len(rated) == 2 and ranked:
        out.say(f"\n{_comparison(results, *rated)}")


def _print_key(out: Printer, game: Game, rows: Sequence[Standing]) -> None:
    out.say()
    if any(row.draws for row in rows):
        out.say("A draw counts as half a win.", "dim")
    if game.has_points:
        out.say(f"Margin is the mean lead in points per {game.unit}.", "dim")
        if any(row.faults for row in rows):
            out.say("It scores a forfeit as the worst finish that the match could have had.", "dim")
    if game.stakes_vary:
        out.say(STAKES_VARY, "yellow")


def _print_places(out: Printer, rows: Sequence[Standing], anchor: str | None, *, has_groups: bool) -> None:
    """A knockout is ranked by the round reached, with the rating beside it."""
    columns = _columns(rows, anchor)
    del columns["Rank range"]
    place = {"#": [row.place for row in rows], "Bot": columns.pop("Bot"), "Reached": [row.reached for row in rows]}
    groups = {"Group": [figure(row.group, "d") for row in rows]} if has_groups else {}
    out.columns({**place, **groups, **columns}, text=("Bot", "Reached"))


def _columns(rows: Sequence[Standing], anchor: str | None) -> dict[str, Sequence[object]]:
    return {
        "Bot": [row.bot for row in rows],
        "Elo": [figure(row.elo, ".0f") for row in rows],
        "95% interval": [
            "anchor" if row.bot == anchor else "" if row.elo is None else _interval(row.low, row.high) for row in rows
        ],
        "Rank range": [rank_range(row.rank_low or 0, row.rank_high or 0) for row in rows],
        "Won": [f"{row.wins}/{row.matches}" for row in rows],
        "Drawn": [row.draws for row in rows],
        "Margin": [_margin(row) for row in rows],
        "Faults": [row.faults or "" for row in rows],
    }


def _margin(row: Standing) -> str:
    if row.margin_low is None or row.margin_high is None:
        return figure(row.margin, "+z.2f")
    return f"{row.margin:+z.2f} ({row.margin_low:+z.2f} to {row.margin_high:+z.2f})"


def _interval(low: float | None, high: float | None) -> str:
    if low is None:
        return "unbounded" if high is None else f"at most {high:z.0f}"
    return f"at least {low:z.0f}" if high is None else f"{low:z.0f} to {high:z.0f}"


def _comparison(results: Results, first: Standing, second: Standing) -> str:
    lead, low, high = results.ranking.difference(first.bot, second.bot)
    drawn = f" and drew {first.draws:,}" if first.draws else ""
    record = f"won {first.wins:,}{drawn} of {count(first.matches, 'match', 'matches')}"
    if low is not None and low > 0:
        size = f"at least {low:.0f} Elo (95% confidence)"
        if high is not None:
            size = f"{lead:.0f} Elo (95% interval {_interval(low, high)})"
        claim = "wins more often than" if results.database.game.stakes_vary else "is stronger than"
        return f"{first.bot} {claim} {second.bot} by {size}: it {record}."
    interval = f"95% interval {_interval(low, high)}"
    if low is not None and high is None:
        interval = f"it could be {-low:z.0f} behind"
    return (
        f"These matches do not show which is stronger: {first.bot} {record} against {second.bot}, "
        f"a lead of {lead:.0f} Elo ({interval})."
    )
