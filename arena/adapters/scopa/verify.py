"""Replaying a stored match against the rules and its key."""

from arena.adapters.scopa.packing import unpack_deals
from arena.game.records import PlayedMatch
from arena.scopa import DealRecord, IllegalPlay, Match, Play, Points, Rules
from arena.scopa.dealing import layouts


class _Mismatch(Exception):
    pass


def problem_in(
    stored: PlayedMatch, rules: Rules, key: bytes, opening: list[tuple[int, int, int]]
) -> tuple[str | None, int]:
    deals = unpack_deals(stored.packed, rules)
    try:
        if opening and deals[0].moves[: len(opening)] != opening:
            raise _Mismatch("its opening does not follow from the seed")
        _replay(stored, deals, rules, key)
    except _Mismatch as mismatch:
        return str(mismatch), 0
    return None, sum(deal.points is not None for deal in deals)


def _replay(stored: PlayedMatch, deals: list[DealRecord], rules: Rules, key: bytes) -> None:
    match, dealt = Match(rules, layouts(key, rules)), layouts(key, rules)
    for number, deal in enumerate(deals, 1):
        if match.winner is not None:
            raise _Mismatch(f"goes on to deal {number} after it was over")
        if (deal.layout, deal.layout.redeals) != (layout := next(dealt), layout.redeals):
            raise _Mismatch(f"the cards of deal {number} do not follow from the seed")
        _play_deal(match, deal, number)
        if deal.points is not None:
            if not match.state.is_over:
                raise _Mismatch(f"deal {number} was scored before its last card")
            if (points := match.end_deal()) != deal.points:
                raise _Mismatch(f"deal {number} is scored {_items(deal.points)}, but its plays give {_items(points)}")
        elif len(stored.fault_seats) != 1 or stored.fault_seats[0] not in range(rules.players):
            raise _Mismatch(f"deal {number} is cut short, but no seat is blamed")
        else:
            match.forfeit(stored.fault_seats[0])
    if match.winner is None:
        raise _Mismatch("ends before either team has won")
    if stored.fault_seats and match.reason != "forfeit":
        raise _Mismatch("has a fault, but was played to its end")
    if _result(stored) != _result(match):
        raise _Mismatch(f"is stored as {_result(stored)}, but its plays give {_result(match)}")


def _play_deal(match: Match, deal: DealRecord, number: int) -> None:
    for place, (_, card, take) in enumerate(deal.plays, 1):
        try:
            match.state.play(Play(card, take))
        except IllegalPlay as error:
            raise _Mismatch(f"deal {number}, play {place}: seat {match.state.seat} {error}") from None


def _items(points: tuple[Points, Points]) -> str:
    return " and ".join("+".join(map(str, team)) for team in points)


def _result(match: Match | PlayedMatch) -> str:
    return f"won by team {match.winner} at {'-'.join(map(str, match.score or ()))} ({match.reason})"
