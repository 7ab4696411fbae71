"""The standings, for a person at a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from arena.game.hosted import HostedGame
from arena.report.estimates import Estimate, estimate_name, estimates_of
from arena.report.rounds import print_rounds
from arena.report.terminal import TERMINAL, Printer
from arena.results import Results
from arena.results.rows import Standing, by_place
from arena.store.reader import Database
from arena.store.records import LADDER
from arena.text import count, figure, figures, rank_range

UNPROTECTED = "Warning: these bots ran without the sandbox, so a bot could have read the cards or altered the results."
FORFEITS_IN_A_MARGIN = "A forfeit counts as the worst finish, in the culprit's margin alone."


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
    if split := stored_and_counted(results.database, results.ranking.matches):
        notes.append(split)
    if repeats := repeats_in(results):
        notes.append(repeats)
    if notes:
        out.say("\n" + "\n".join(notes))
    if settings.protection == "none":
        out.say(f"\n{UNPROTECTED}", "yellow")
    if grants := grant_notes(results.database):
        out.say("\n" + "\n".join(grants), "yellow")


def grant_notes(database: Database) -> list[str]:
    """Who did not play as the others did. A trusted bot is named even once it has left, for what it could have done."""
    bots = database.bots.values()
    now = sorted(bot.name for bot in bots if bot.grant.trusted and bot.active)
    earlier = sorted({bot.name for bot in bots if bot.grant.trusted}.difference(now))
    trusted = ", ".join([*now, *(f"{name} (in an earlier run)" for name in earlier)])
    notes = [f"Trusted, and so run without the sandbox: {trusted}"] if trusted else []
    names_by_limits: dict[str, list[str]] = {}
    for bot in bots:
        if bot.active and bot.grant.limits:
            names_by_limits.setdefault(bot.grant.limits_in_words, []).append(bot.name)
    return notes + [
        f"Other limits for {', '.join(sorted(names))}: {own}" for own, names in sorted(names_by_limits.items())
    ]


def provisional_note(row: Standing, needed: int) -> str:
    so_far = f", {estimate.in_words}" if (estimate := Estimate.of(row)) else ""
    if row.matches >= needed:
        return f"Provisional: {row.bot}, whose lead after {row.matches:,} matches may be luck{so_far}"
    return f"Provisional: {row.bot}, after {row.matches:,} of {needed:,} matches{so_far}"


def unfinished_note(results: Results) -> str | None:
    played, planned = results.completion
    if not planned or not results.completion.is_unfinished:
        return None
    return f"Not finished: {played:,} of {planned:,} matches have been played ({100 * played // planned}%)."


def repeats_in(results: Results) -> str | None:
    """The note on repeated matches, if one is due.

    A mean score counts every match, so repeats matter only to a ranking by Elo.
    """
    game, repeats = results.database.game, results.ranking.repeats
    return repeats_note(repeats, game) if repeats and not game.is_ranked_by_score else None


def repeats_note(repeats: int, game: HostedGame) -> str:
    rotation = "pair" if game.side_count == 2 else "rotation"
    return (
        f"{repeats:,} of the matches only repeat an earlier {rotation}, play for play, and are left out of the Elo. "
        "This game has no chance, so give it an --opening above 0."
    )


def stored_and_counted(database: Database, counted: int) -> str | None:
    """Why the ratings rest on fewer matches than are stored, if they do."""
    stored = database.stored_matches
    if stored == counted:
        return None
    whose = "benched, removed or replaced bots"
    if database.settings.format == LADDER:
        whose = "earlier versions, withdrawn or benched bots, and challenges"
    return (
        f"{counted:,} of the {stored:,} stored matches count for the ratings. "
        f"Not counted: {count(stored - counted, 'match', 'matches')} of {whose}."
    )


def _print_ratings(out: Printer, results: Results) -> None:
    rated = [row for row in results.ranking.standings if row.status == "rated"]
    game = results.database.game
    groups = [[row for row in rated if row.group == group] for group in dict.fromkeys(row.group for row in rated)]
    ranked = [rows for rows in groups if len(rows) > 1 or game.side_count == 1]
    if len(ranked) > 1:
        out.say(f"\nNo results link these {len(ranked)} groups, so ratings compare only within a group.")
    if ranked and (placed := by_place(results.ranking.standings)):
        out.say()
        _print_places(out, placed, game, has_groups=len(ranked) > 1)
    else:
        for rows in ranked:
            out.say(f"\nGroup {rows[0].group}" if len(ranked) > 1 else "", "bold")
            out.columns({"#": [row.rank for row in rows], **_columns(rows, game)}, lesser=_lesser(game))
    if ranked:
        _print_key(out, game, rated)
    if alone := ", ".join(rows[0].bot for rows in groups if rows not in ranked):
        if results.database.settings.format == LADDER:
            out.say(f"\nWaiting for a rival to be ranked: {alone}")
        else:
            out.say(f"\nToo few different tables yet to tell these bots from their partners: {alone}")
    if len(rated) == 2 and ranked:
        out.say(f"\n{_comparison(results, *rated)}")


def _print_key(out: Printer, game: HostedGame, rows: Sequence[Standing]) -> None:
    """Explain the figures, as far as an ordinary table's would not need it."""
    notes, has_faults = [], any(row.faults for row in rows)
    if game.is_ranked_by_score:
        forfeits = " A forfeit gets the worst score." if has_faults else ""
        notes.append(f"The score is the mean for a match.{forfeits}")
    elif game.side_count > 2:
        notes.append("The Elo compares each bot's place with that of every rival at its table.")
    elif any(row.draws for row in rows):
        notes.append("A draw counts as half a win.")
    if shows_margin(game) and has_faults:
        notes.append(FORFEITS_IN_A_MARGIN)
    if notes:
        out.say("\n" + "\n".join(notes), "dim")


def shows_margin(game: HostedGame) -> bool:
    """Whether the standings have a column of margins.

    Beside a score it would only distract: it is that score again, or a lead that the game does not reward.
    """
    return game.has_margin and not game.is_ranked_by_score


def _print_places(out: Printer, rows: Sequence[Standing], game: HostedGame, *, has_groups: bool) -> None:
    """A knockout's table, which is in the order of the round reached, with the rating beside it."""
    columns = _columns(rows, game)
    del columns["Rank range"]
    place = {"#": [row.place for row in rows], "Bot": columns.pop("Bot"), "Reached": [row.reached for row in rows]}
    groups = {"Group": [figure(row.group, "d") for row in rows]} if has_groups else {}
    out.columns({**place, **groups, **columns}, text=("Bot", "Reached"), lesser=_lesser(game))


def _columns(rows: Sequence[Standing], game: HostedGame) -> dict[str, Sequence[object]]:
    estimates = estimates_of(rows)
    is_in_doubt = any(row.rank_low != row.rank_high for row in rows)
    return {
        "Bot": [row.bot for row in rows],
        estimate_name(game): [estimate.text if estimate else "" for estimate in estimates],
        "95% interval": [estimate.interval_text if estimate else "" for estimate in estimates],
        "Rank range": [rank_range(row.rank_low or 0, row.rank_high or 0) for row in rows if is_in_doubt],
        **_record_columns(rows, game),
        f"Margin/{game.storage.unit}": [figure(row.margin, "+z.2f") for row in rows if shows_margin(game)],
        "Faults": [row.faults or "" for row in rows],
    }


def _record_columns(rows: Sequence[Standing], game: HostedGame) -> dict[str, Sequence[object]]:
    if game.side_count == 1:
        return {"Matches": [row.matches for row in rows]}
    won = [f"{row.wins}/{row.matches}" for row in rows]
    if game.side_count == 2:
        return {"Won": won, "Drawn": [row.draws for row in rows]}
    places = [figure(row.mean_place, ".2f") for row in rows]
    return {"Mean place": places, "Mean score": figures([row.mean_score for row in rows]), "Won": won}


def _lesser(game: HostedGame) -> list[str]:
    """The columns that give way to the names, the least useful first."""
    if game.side_count > 2:
        return ["Won", "Mean score", "Rank range"]
    margin = f"Margin/{game.storage.unit}"
    return ["Drawn", "Won"] if game.is_ranked_by_score else ["Rank range", margin, "Drawn"]


def _comparison(results: Results, first: Standing, second: Standing) -> str:
    if results.database.game.is_ranked_by_score:
        return _score_comparison(first, second)
    lead = Estimate(*results.ranking.difference(first.bot, second.bot))
    drawn = f" and drew {first.draws:,}" if first.draws else ""
    matches = count(first.matches, "match", "matches")
    record = f"won {first.wins:,}{drawn} of {matches}"
    if results.database.game.side_count > 2:
        record = f"had a mean place of {first.mean_place:.2f} in {matches}"
    if lead.low is not None and lead.low > 0:
        return f"{first.bot} is stronger than {second.bot} by {lead.in_words}: it {record}."
    size = f", a lead of {lead.in_words}" if lead.is_known else ""
    return f"These matches do not show which is stronger: {first.bot} {record} against {second.bot}{size}."


def _score_comparison(first: Standing, second: Standing) -> str:
    ours, theirs = (estimate.text for estimate in estimates_of([first, second]) if estimate)
    if first.rank_high == 1:
        return f"{first.bot} scores more than {second.bot}: {ours} points a match against {theirs}."
    return f"These matches do not show which scores more: {first.bot} has {ours} a match, and {second.bot} {theirs}."
