"""The standings, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from arena.game.hosted import HostedGame
from arena.report.chart_data import Estimate
from arena.report.rounds import print_rounds
from arena.report.terminal import TERMINAL, Printer
from arena.results import Results
from arena.results.rows import Standing, by_place
from arena.store.reader import Database
from arena.store.records import LADDER
from arena.text import count, figure, rank_range

UNPROTECTED = "Warning: these bots ran without the sandbox, so a bot could have read the cards or altered the results."
STAKES_VARY = "The stakes vary in this game, and Elo counts only matches won, not by how much: judge by the margin."


def print_standings(results: Results, out: Printer = TERMINAL) -> None:
    settings, standings = results.database.settings, results.ranking.standings
    size = f"{count(len(standings), 'bot')}, {count(results.ranking.matches, 'match', 'matches')}"
    what = "" if results.name == settings.default_name else f" ({settings.description()})"
    out.say(f"{results.name}: {size}{what}", "bold")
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
    if notes:
        out.say("\n" + "\n".join(notes))
    if settings.protection == "none":
        out.say(f"\n{UNPROTECTED}", "yellow")


def provisional_note(row: Standing, needed: int) -> str:
    elo = "" if row.elo is None else f", {Estimate(row.elo, row.low, row.high).in_words}"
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
    stored, counted = database.stored_matches, database.counted_matches
    if stored == counted:
        return None
    whose = "challenges and benched bots" if database.settings.format == LADDER else "benched, removed or replaced bots"
    return (
        f"{counted:,} of the {stored:,} stored matches count for the ratings. "
        f"Not counted: {count(stored - counted, 'match', 'matches')} of {whose}."
    )


def _print_ratings(out: Printer, results: Results) -> None:
    rated = [row for row in results.ranking.standings if row.status == "rated"]
    game = results.database.game
    groups = [[row for row in rated if row.group == group] for group in dict.fromkeys(row.group for row in rated)]
    ranked = [rows for rows in groups if len(rows) > 1]
    if len(ranked) > 1:
        out.say(f"\nNo results link these {len(ranked)} groups, so ratings compare only within a group.")
    if ranked and (placed := by_place(results.ranking.standings)):
        out.say()
        _print_places(out, placed, game, has_groups=len(ranked) > 1)
    else:
        for rows in ranked:
            out.say(f"\nGroup {rows[0].group}" if len(ranked) > 1 else "", "bold")
            out.columns({"#": [row.rank for row in rows], **_columns(rows, game)})
    if ranked:
        _print_key(out, game, rated)
    if alone := ", ".join(rows[0].bot for rows in groups if len(rows) == 1):
        if results.database.settings.format == LADDER:
            out.say(f"\nWaiting for a rival to be ranked: {alone}")
        else:
            out.say(f"\nToo few different tables yet to tell these bots from their partners: {alone}")
    if len(rated) == 2 and ranked:
        out.say(f"\n{_comparison(results, *rated)}")


def _print_key(out: Printer, game: HostedGame, rows: Sequence[Standing]) -> None:
    """Only what an ordinary table does not need."""
    notes = ["A draw counts as half a win."] if any(row.draws for row in rows) else []
    if game.has_margin and any(row.faults for row in rows):
        notes.append("The margin scores a forfeit as the worst finish that the match could have had.")
    if notes:
        out.say("\n" + "\n".join(notes), "dim")
    if game.stakes_vary:
        out.say(f"\n{STAKES_VARY}", "yellow")


def _print_places(out: Printer, rows: Sequence[Standing], game: HostedGame, *, has_groups: bool) -> None:
    """A knockout is ranked by the round reached, with the rating beside it."""
    columns = _columns(rows, game)
    del columns["Rank range"]
    place = {"#": [row.place for row in rows], "Bot": columns.pop("Bot"), "Reached": [row.reached for row in rows]}
    groups = {"Group": [figure(row.group, "d") for row in rows]} if has_groups else {}
    out.columns({**place, **groups, **columns}, text=("Bot", "Reached"))


def _columns(rows: Sequence[Standing], game: HostedGame) -> dict[str, Sequence[object]]:
    ratings = [None if row.elo is None else Estimate(row.elo, row.low, row.high) for row in rows]
    is_in_doubt = any(row.rank_low != row.rank_high for row in rows)
    return {
        "Bot": [row.bot for row in rows],
        "Elo": [rating.text if rating else "" for rating in ratings],
        "95% interval": [rating.interval_text if rating else "" for rating in ratings],
        "Rank range": [rank_range(row.rank_low or 0, row.rank_high or 0) for row in rows if is_in_doubt],
        "Won": [f"{row.wins}/{row.matches}" for row in rows],
        "Drawn": [row.draws for row in rows],
        f"Margin/{game.storage.unit}": [_margin(row) for row in rows],
        "Faults": [row.faults or "" for row in rows],
    }


def _margin(row: Standing) -> str:
    if row.margin_low is None or row.margin_high is None:
        return figure(row.margin, "+z.2f")
    return f"{row.margin:+z.2f} ({row.margin_low:+z.2f} to {row.margin_high:+z.2f})"


def _comparison(results: Results, first: Standing, second: Standing) -> str:
    lead = Estimate(*results.ranking.difference(first.bot, second.bot))
    drawn = f" and drew {first.draws:,}" if first.draws else ""
    record = f"won {first.wins:,}{drawn} of {count(first.matches, 'match', 'matches')}"
    if lead.low is not None and lead.low > 0:
        claim = "wins more often than" if results.database.game.stakes_vary else "is stronger than"
        return f"{first.bot} {claim} {second.bot} by {lead.in_words}: it {record}."
    size = f", a lead of {lead.in_words}" if lead.is_known else ""
    return f"These matches do not show which is stronger: {first.bot} {record} against {second.bot}{size}."
