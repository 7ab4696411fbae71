"""A duel's result, in a sentence and then in detail."""

import math
import shlex

from arena.game.hosted import HostedGame
from arena.report.estimates import Estimate
from arena.report.review import print_mistakes
from arena.report.standings import UNPROTECTED, repeats_note
from arena.report.terminal import say, show_table
from arena.results.duel import DuelResult, Side
from arena.text import count, printable


def print_duel(duel: DuelResult, game: HostedGame) -> None:
    say(verdict_sentence(duel, game), "bold")
    for side in (duel.a, duel.b):
        if side.forfeits:
            _print_forfeits(duel, side, game)
    if duel.verdict == "forfeits":
        remedy = "add --retry-benched" if duel.a.benched or duel.b.benched else f"first delete {duel.folder}"
        say(f"Mend the bot and duel again. If the cause lay outside its files, {remedy}.")
    else:
        say(_record_sentence(duel, game))
        if duel.counted < duel.matches:
            say(repeats_note(duel.matches - duel.counted, game), "yellow")
        _print_points(duel, game)
        _print_mistakes(duel, game)
    if duel.protection == "none":
        say(f"\n{UNPROTECTED}", "yellow")


def verdict_sentence(duel: DuelResult, game: HostedGame) -> str:
    a, b = duel.a.bot, duel.b.bot
    match duel.verdict:
        case "stronger" | "weaker" if duel.ranked_by == "score":
            return f"{a} scores {'more' if duel.verdict == 'stronger' else 'less'} than {b}: {_difference(duel)}."
        case "stronger" | "weaker":
            return f"{a} is {duel.verdict} than {b}: {_difference(duel)}."
        case "equal":
            margin = f"{duel.margin:g} Elo"
            if duel.margin_in_points is not None:
                margin = f"{float(f'{duel.margin_in_points:.3g}'):g} points a match"
            return f"There is no difference beyond {margin} between {a} and {b}: {_difference(duel)}."
        case "undecided":
            played = count(duel.matches, "match", "matches")
            advice = " Raise --matches to go on." if duel.counted == duel.matches else ""
            return f"Undecided after {played} of {a} against {b}: {_difference(duel)}.{advice}"
    culprit = max(duel.a, duel.b, key=lambda side: (side.benched is not None, side.forfeits))
    what = "was benched" if culprit.benched else "forfeits too often"
    return f"No verdict: {culprit.bot} {what}, so these matches do not measure its strength."


def _record_sentence(duel: DuelResult, game: HostedGame) -> str:
    a, b, matches = duel.a, duel.b, count(duel.counted, "match", "matches")
    if game.side_count == 1:
        return f"They took turns to play {matches}."
    if game.side_count == 2:
        drawn = f" and drew {duel.draws:,}" if duel.draws else ""
        return f"{a.bot} won {a.wins:,}{drawn} of {matches}."
    firsts = f"{a.bot} came first alone in {a.wins:,} of {matches}, and {b.bot} in {b.wins:,}"
    return f"Copies of the two filled the {game.side_count} sides. {firsts}."


def _difference(duel: DuelResult) -> str:
    if duel.ranked_by == "score":
        return _lead_in_points(duel)
    elo, low, high = duel.elo, duel.low, duel.high
    if low is None:
        return "no estimate yet" if high is None else f"at most {high:+z.0f} Elo (95% confidence)"
    if high is None:
        return f"at least {low:+z.0f} Elo (95% confidence)"
    return f"{elo:+z.0f} Elo (95% interval {low:+z.0f} to {high:+z.0f})"


def _lead_in_points(duel: DuelResult) -> str:
    mean, low, high = duel.lead, duel.lead_low, duel.lead_high
    if mean is None or low is None or high is None or not math.isfinite(high - low):
        return "no estimate yet"
    lead = Estimate.of_score(mean, low, high)
    return f"{lead.figure(mean, '+')} points a match (95% interval {lead.figure(low, '+')} to {lead.figure(high, '+')})"


def _print_forfeits(duel: DuelResult, side: Side, game: HostedGame) -> None:
    flag = game.record().flag(duel.folder)
    cost = " They get the worst score." if game.is_ranked_by_score else " They count as losses."
    forfeited = f"{side.bot} forfeited {side.forfeits:,} of {count(duel.matches, 'match', 'matches')}."
    say(forfeited if duel.verdict == "forfeits" else forfeited + cost, "yellow")
    say(f"  The first, {side.fault}")
    say(f"  Reproduce it: arena rerun {shlex.quote(duel.folder)} {side.first_forfeit}{flag}")


def _print_points(duel: DuelResult, game: HostedGame) -> None:
    a, b = duel.a, duel.b
    if not a.points:
        if duel.lead is not None and duel.ranked_by != "score":
            say(f"Its margin is {duel.lead:+z.2f} points per {game.storage.unit}.")
        return
    say()
    items = [(item, a.points[item], b.points[item]) for item in a.points]
    items.append(("total", sum(a.points.values()), sum(b.points.values())))
    rows = [(item, f"{ours:.2f}", f"{theirs:.2f}", f"{ours - theirs:+z.2f}") for item, ours, theirs in items]
    heading = f"Points per {game.storage.unit}"
    show_table((heading, a.bot, b.bot, "Lead"), rows, text=(heading,))


def _print_mistakes(duel: DuelResult, game: HostedGame) -> None:
    if duel.mistakes:
        say(f"\nCostly plays by {duel.a.bot}, from a glance at the first matches", "bold")
        print_mistakes(duel.mistakes, with_positions=False)
    if duel.mistakes or game.judge.is_offered():  # a game from a file is here without its methods
        command = shlex.join(["arena", "review", duel.folder, "--bot", duel.a.bot])
        print(printable(f"\nFor its worst habits: {command}{game.record().flag(duel.folder)}"))
