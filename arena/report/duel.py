"""A duel's result, in a sentence and then in detail."""

import math
import shlex

from arena.game.hosted import HostedGame
from arena.report.estimates import Estimate
from arena.report.standings import UNPROTECTED, repeats_note
from arena.report.terminal import say, show_table
from arena.results.duel import Review, Side
from arena.text import count


def print_duel(review: Review, game: HostedGame) -> None:
    say(verdict_sentence(review, game), "bold")
    for side in (review.a, review.b):
        if side.forfeits:
            _print_forfeits(review, side, game)
    if review.verdict == "forfeits":
        remedy = "add --retry-benched" if review.a.benched or review.b.benched else f"first delete {review.folder}"
        say(f"Mend the bot and duel again. If the cause lay outside its files, {remedy}.")
    else:
        say(_record_sentence(review, game))
        if review.counted < review.matches:
            say(repeats_note(review.matches - review.counted, game), "yellow")
        _print_points(review, game)
        for line in game.display.swing_lines(review.swings, (review.a.bot, review.b.bot), review.folder):
            say(line)
    if review.protection == "none":
        say(f"\n{UNPROTECTED}", "yellow")


def verdict_sentence(review: Review, game: HostedGame) -> str:
    a, b = review.a.bot, review.b.bot
    match review.verdict:
        case "stronger" | "weaker" if review.ranked_by == "score":
            return f"{a} scores {'more' if review.verdict == 'stronger' else 'less'} than {b}: {_difference(review)}."
        case "stronger" | "weaker":
            return f"{a} is {review.verdict} than {b}: {_difference(review)}."
        case "equal":
            margin = f"{review.margin:g} Elo"
            if review.margin_in_points is not None:
                margin = f"{float(f'{review.margin_in_points:.3g}'):g} points a match"
            return f"There is no difference beyond {margin} between {a} and {b}: {_difference(review)}."
        case "undecided":
            played = count(review.matches, "match", "matches")
            advice = " Raise --matches to go on." * (review.counted == review.matches)
            return f"Undecided after {played} of {a} against {b}: {_difference(review)}.{advice}"
    culprit = max(review.a, review.b, key=lambda side: (side.benched is not None, side.forfeits))
    what = "was benched" if culprit.benched else "forfeits too often"
    return f"No verdict: {culprit.bot} {what}, so these matches do not measure its strength."


def _record_sentence(review: Review, game: HostedGame) -> str:
    a, b, matches = review.a, review.b, count(review.counted, "match", "matches")
    if game.side_count == 1:
        return f"They took turns to play {matches}."
    if game.side_count == 2:
        drawn = f" and drew {review.draws:,}" if review.draws else ""
        return f"{a.bot} won {a.wins:,}{drawn} of {matches}."
    firsts = f"{a.bot} came first alone in {a.wins:,} of {matches}, and {b.bot} in {b.wins:,}"
    return f"Copies of the two filled the {game.side_count} sides. {firsts}."


def _difference(review: Review) -> str:
    if review.ranked_by == "score":
        return _lead_in_points(review)
    elo, low, high = review.elo, review.low, review.high
    if low is None:
        return "no estimate yet" if high is None else f"at most {high:+z.0f} Elo (95% confidence)"
    if high is None:
        return f"at least {low:+z.0f} Elo (95% confidence)"
    return f"{elo:+z.0f} Elo (95% interval {low:+z.0f} to {high:+z.0f})"


def _lead_in_points(review: Review) -> str:
    mean, low, high = review.lead, review.lead_low, review.lead_high
    if mean is None or low is None or high is None or not math.isfinite(high - low):
        return "no estimate yet"
    lead = Estimate.of_score(mean, low, high)
    return f"{lead.figure(mean, '+')} points a match (95% interval {lead.figure(low, '+')} to {lead.figure(high, '+')})"


def _print_forfeits(review: Review, side: Side, game: HostedGame) -> None:
    flag = game.record().flag(review.folder)
    cost = " They get the worst score." if game.is_ranked_by_score else " They count as losses."
    forfeited = f"{side.bot} forfeited {side.forfeits:,} of {count(review.matches, 'match', 'matches')}."
    say(forfeited if review.verdict == "forfeits" else forfeited + cost, "yellow")
    say(f"  The first, {side.fault}")
    say(f"  Reproduce it: arena rerun {shlex.quote(review.folder)} {side.first_forfeit}{flag}")


def _print_points(review: Review, game: HostedGame) -> None:
    a, b = review.a, review.b
    if not a.points:
        if review.lead is not None and review.ranked_by != "score":
            say(f"Its margin is {review.lead:+z.2f} points per {game.storage.unit}.")
        return
    say()
    items = [(item, a.points[item], b.points[item]) for item in a.points]
    items.append(("total", sum(a.points.values()), sum(b.points.values())))
    rows = [(item, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+z.2f}") for item, ours, theirs in items]
    heading = f"Points per {game.storage.unit}"
    show_table((heading, a.bot, b.bot, "Lead"), rows, text=(heading,))
