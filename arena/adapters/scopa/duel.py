"""Where a duel was won: the points by item, and the deals that swung most."""

import heapq
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from arena.adapters.scopa.packing import split_deals, unpack_deals
from arena.game.records import DuelDetails, PlayedMatch
from arena.scopa import GameState, Play, Points, Rules
from arena.scopa.forfeits import conceded_points
from arena.text import count

_SWINGS_EACH_WAY = 2


class Decision(Struct):
    match: str
    card: str
    take: list[str]


class Swing(Struct):
    """A deal that went differently in the two halves of a pair, at the first play where the bots disagreed."""

    points: int
    """A's points less B's, over both playings of the deal."""
    deal: int
    play: int
    seat: int
    hand: list[str]
    table: list[str]
    a: Decision
    b: Decision


class _Gap(NamedTuple):
    points: int
    place: int
    deal: int
    halves: Sequence[PlayedMatch]


def review(pairs: Iterable[Sequence[PlayedMatch]], a: str, rules: Rules) -> DuelDetails:
    items = bytearray()
    gains: list[_Gap] = []
    losses: list[_Gap] = []
    for place, halves in enumerate(pairs):
        first, second = (list(_points(match, a, rules)) for match in halves)
        for match, deals in zip(halves, (first, second), strict=True):
            items += b"".join(points or _conceded(match, a, rules) for points in deals)
        gaps = [
            _Gap(sum(sum(points[:6]) - sum(points[6:]) for points in both), place, deal, halves)
            for deal, both in enumerate(zip(first, second, strict=False), 1)
            if all(both)
        ]
        gains = heapq.nlargest(_SWINGS_EACH_WAY, gains + [gap for gap in gaps if gap.points > 0])
        losses = heapq.nsmallest(_SWINGS_EACH_WAY, losses + [gap for gap in gaps if gap.points < 0])
    means = [round(sum(items[item::12]) / max(len(items) // 12, 1), 4) for item in range(12)]
    ours, theirs = (dict(zip(Points._fields, side, strict=True)) for side in (means[:6], means[6:]))
    return DuelDetails((ours, theirs), [_swing(gap, a, rules) for gap in (*gains, *losses)])


def swing_lines(swings: Sequence[Swing], bots: Sequence[str], folder: str) -> list[str]:
    if not swings:
        return ["", "No deal's points depended on which bot held which cards."]
    lines = ["", "The deals that swung most, at the first play where the bots differed"]
    for swing in swings:
        lines += [
            "",
            f"{count(abs(swing.points), 'point')} to {bots[swing.points < 0]}: deal {swing.deal}, play {swing.play}",
            f"  hand {' '.join(swing.hand)}; table {' '.join(swing.table) or 'empty'}",
        ]
        for bot, choice in zip(bots, (swing.a, swing.b), strict=True):
            played = f"took {' '.join(choice.take)} with {choice.card}" if choice.take else f"laid {choice.card}"
            lines.append(f"  {bot} {played} (match {choice.match})")
    worst = min(swings, key=lambda swing: swing.points)  # an author learns most from a loss
    place = f"{worst.a.match} --deal {worst.deal} --play {worst.play}"
    return [*lines, "", f"Watch the worst for {bots[0]}: arena replay {shlex.quote(folder)} {place}"]


def _points(match: PlayedMatch, a: str, rules: Rules) -> Iterator[bytes]:
    """Each deal's twelve items, A's first; none for a deal that a forfeit cut short."""
    for _, _, points, _ in split_deals(match.packed, rules):
        yield points if match.names[0] == a else points[6:] + points[:6]


def _conceded(match: PlayedMatch, a: str, rules: Rules) -> bytes:
    winner = match.winner or 0
    won, lost = bytes(conceded_points(rules, unpack_deals(match.packed, rules)[-1], winner)), bytes(6)
    return won + lost if match.names[winner] == a else lost + won


def _swing(gap: _Gap, a: str, rules: Rules) -> Swing:
    state, plays = _first_difference(gap.halves, gap.deal, rules)
    decisions = [
        Decision(match.id, str(play.card), play.take.names()) for match, play in zip(gap.halves, plays, strict=True)
    ]
    if gap.halves[0].names[state.seat] != a:
        decisions.reverse()
    hand, table = state.hands[state.seat].names(), state.table.names()
    return Swing(gap.points, gap.deal, len(state.moves) + 1, state.seat, hand, table, *decisions)


def _first_difference(halves: Sequence[PlayedMatch], number: int, rules: Rules) -> tuple[GameState, list[Play]]:
    first, second = (unpack_deals(match.packed, rules)[number - 1] for match in halves)
    state = GameState.of(rules, first.layout)
    for one, other in zip(first.plays, second.plays, strict=True):
        if one != other:
            return state, [Play(one.card, one.take), Play(other.card, other.take)]
        state.play(Play(one.card, one.take))
    raise ValueError(f"deal {number} of match {halves[0].id} has the same plays as its mirror, and other points")
