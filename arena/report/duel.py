"""A duel's result, in a sentence and then in detail."""

import shlex

from arena.game.hosted import HostedGame
from arena.report.standings import STAKES_VARY, UNPROTECTED, repeats_note
from arena.report.terminal import say, show_table
from arena.results.duel import Review, Side
from arena.text import count


def print_duel(review: Review, game: HostedGame) -> None:
    say(verdict_sentence(review, game), "bold")
    for side in (review.a, review.b):
        if side.forfeits:
            _print_forfeits(review, side, game.record().flag(review.folder))
    if review.verdict == "forfeits":
        remedy = "add --retry-benched" if review.a.benched or review.b.benched else f"first delete {review.folder}"
        say(f"Mend the bot and duel again. If the cause lay outside its files, {remedy}.")
    else:
        drawn = f" and drew {review.draws:,}" if review.draws else ""
        say(f"{review.a.bot} won {review.a.wins:,}{drawn} of {count(review.counted, 'match', 'matches')}.")
        if review.counted < review.matches:
            say(repeats_note(review.matches - review.counted), "yellow")
        _print_points(review, game)
        for line in game.display.swing_lines(review.swings, (review.a.bot, review.b.bot), review.folder):
            say(line)
    if review.protection == "none":
        say(f"\n{UNPROTECTED}", "yellow")


def verdict_sentence(review: Review, game: HostedGame) -> str:
    a, b = review.a.bot, review.b.bot
    match review.verdict:
        case "stronger" | "weaker" if game.stakes_vary:
            return (
                f"{a} wins {'more' if review.verdict == 'stronger' else 'less'} often than {b}: {_difference(review)}."
            )
        case "stronger" | "weaker":
            return f"{a} is {review.verdict} than {b}: {_difference(review)}."
        case "equal":
            return f"There is no difference beyond {review.margin:g} Elo between {a} and {b}: {_difference(review)}."
        case "undecided":
            played = count(review.matches, "match", "matches")
            advice = " Raise --matches to go on." * (review.counted == review.matches)
            return f"Undecided after {played} of {a} against {b}: {_difference(review)}.{advice}"
    culprit = max(review.a, review.b, key=lambda side: (side.benched is not None, side.forfeits))
    what = "was benched" if culprit.benched else "forfeits too often"
    return f"No verdict: {culprit.bot} {what}, so these matches do not measure its strength."


def _difference(review: Review) -> str:
    elo, low, high = review.elo, review.low, review.high
    if low is None:
        return "no estimate yet" if high is None else f"at most {high:+z.0f} Elo (95% confidence)"
    if high is None:
        return f"at least {low:+z.0f} Elo (95% confidence)"
    return f"{elo:+z.0f} Elo (95% interval {low:+z.0f} to {high:+z.0f})"


def _print_forfeits(review: Review, side: Side, flag: str) -> None:
    losses = "" if review.verdict == "forfeits" else " They count as losses."
    say(f"{side.bot} forfeited {side.forfeits:,} of {count(review.matches, 'match', 'matches')}.{losses}", "yellow")
    say(f"  The first, {side.fault}")
    say(f"  Reproduce it: arena rerun {shlex.quote(review.folder)} {side.first_forfeit}{flag}")


def _print_points(review: Review, game: HostedGame) -> None:
    a, b = review.a, review.b
    if not a.points:
        if review.lead is not None:
            interval = (
                f" (95% interval {review.lead_low:+z.2f} to {review.lead_high:+z.2f})" if game.stakes_vary else ""
            )
            say(f"Its margin is {review.lead:+z.2f} points per {game.storage.unit}{interval}.")
        if game.stakes_vary:
            say(STAKES_VARY, "yellow")
        return
    say()
    items = [(item, a.points[item], b.points[item]) for item in a.points]
    items.append(("total", sum(a.points.values()), sum(b.points.values())))
    rows = [(item, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+z.2f}") for item, ours, theirs in items]
    heading = f"Points per {game.storage.unit}"
    show_table((heading, a.bot, b.bot, "Lead"), rows, text=(heading,))
