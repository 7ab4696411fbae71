"""A duel's result, in a sentence and then in detail."""

import json
import shlex

import msgspec

from arena.report.standings import UNPROTECTED
from arena.report.terminal import say, show_table
from arena.results.duel import Decision, Review, Side
from arena.results.export import SCHEMA
from arena.text import count


def print_duel_json(review: Review) -> None:
    print(json.dumps({"schema": SCHEMA} | msgspec.to_builtins(review), indent=2, allow_nan=False), flush=True)


def print_duel(review: Review) -> None:
    say(verdict_sentence(review), "bold")
    for side in (review.a, review.b):
        if side.forfeits:
            _print_forfeits(review, side)
    if review.verdict == "forfeits":
        remedy = "add --retry-benched" if review.a.benched or review.b.benched else f"first delete {review.folder}"
        say(f"Mend the bot and duel again. If the cause lay outside its files, {remedy}.")
    else:
        say(f"{review.a.bot} won {review.a.wins:,} of {count(review.counted, 'match', 'matches')}.\n")
        _print_points(review.a, review.b)
        _print_swings(review)
    if review.protection == "none":
        say(f"\n{UNPROTECTED}", "yellow")


def verdict_sentence(review: Review) -> str:
    a, b = review.a.bot, review.b.bot
    match review.verdict:
        case "stronger" | "weaker":
            return f"{a} is {review.verdict} than {b}: {_difference(review)}."
        case "equal":
            return f"There is no difference beyond {review.margin:g} Elo between {a} and {b}: {_difference(review)}."
        case "undecided":
            played = count(review.matches, "match", "matches")
            return f"Undecided after {played} of {a} against {b}: {_difference(review)}. Raise --matches to go on."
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


def _print_forfeits(review: Review, side: Side) -> None:
    losses = "" if review.verdict == "forfeits" else " They count as losses."
    say(f"{side.bot} forfeited {side.forfeits:,} of {count(review.matches, 'match', 'matches')}.{losses}", "yellow")
    say(f"  The first, {side.fault}")
    say(f"  Reproduce it: arena rerun {shlex.quote(review.folder)} {side.first_forfeit}")


def _print_points(a: Side, b: Side) -> None:
    items = [(item, a.points[item], b.points[item]) for item in a.points]
    items.append(("total", sum(a.points.values()), sum(b.points.values())))
    rows = [(item, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+z.2f}") for item, ours, theirs in items]
    show_table(("Points per deal", a.bot, b.bot, "Lead"), rows, text=("Points per deal",))


def _print_swings(review: Review) -> None:
    if not review.swings:
        say("\nNo deal's points depended on which bot held which cards.")
        return
    say("\nThe deals that swung most, at the first play where the bots differed", "bold")
    for swing in review.swings:
        gainer = review.a if swing.points > 0 else review.b
        say(f"\n{count(abs(swing.points), 'point')} to {gainer.bot}: deal {swing.deal}, play {swing.play}")
        say(f"  hand {' '.join(swing.hand)}; table {' '.join(swing.table) or 'empty'}")
        for side, decision in ((review.a, swing.a), (review.b, swing.b)):
            say(f"  {side.bot} {_played(decision)} (match {decision.match})")
    first = review.swings[0]
    place = f"{first.a.match} --deal {first.deal} --play {first.play}"
    say(f"\nWatch the first: arena replay {shlex.quote(review.folder)} {place}")


def _played(decision: Decision) -> str:
    return f"took {' '.join(decision.take)} with {decision.card}" if decision.take else f"laid {decision.card}"
