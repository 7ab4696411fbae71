"""A match as the viewer needs it. Everything that takes the rules to know is worked out here."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from arena.adapters.scopa.packing import unpack_deals
from arena.game.records import PlayedMatch
from arena.scopa import CardSet, DealRecord, GameState, Match, Rules
from arena.scopa.captures import table_after
from arena.scopa.cards import NAMES
from arena.scopa.scoring import PRIMIERA_VALUES


def replay_fields(match: PlayedMatch, rules: Rules) -> dict[str, Any]:
    return _match_fields(unpack_deals(match.packed, rules), rules)


def table_fields(match: Match, seat: int) -> dict[str, Any]:
    """A match in play, as a replay in which each card that `seat` has not seen is a question mark."""
    records = [*match.deals, match.deal_so_far] if match.winner is None else match.deals
    fields = _match_fields(records, match.rules)
    deal = fields["deals"][-1]
    rounds = [deal["hands"], *deal.get("redeals", [])]
    cards_in_a_round = match.rules.cards_per_hand * match.rules.players
    own = rounds[min(len(deal["plays"]) // cards_in_a_round, len(rounds) - 1)][seat]
    seen = {*own.split(), *(play["card"] for play in deal["plays"])}
    for hands in rounds:
        hands[:] = [_masked(hand.split(), seen) for hand in hands]
    return fields


def _masked(hand: list[str], seen: set[str]) -> str:
    """The question marks come last, since a gap between two played cards would hint at what lies between them."""
    shown = [card for card in hand if card in seen]
    return " ".join(shown + ["?"] * (len(hand) - len(shown)))


def _match_fields(records: Iterable[DealRecord], rules: Rules) -> dict[str, Any]:
    deals: list[dict[str, Any]] = []
    for deal in records:
        deals.append(_deal_fields(deal, rules, deals[-1]["after"] if deals else [0, 0]))
    return {"target": rules.target, "napula": rules.napula, "primiera": PRIMIERA_VALUES, "deals": deals}


def _deal_fields(deal: DealRecord, rules: Rules, before: list[int]) -> dict[str, Any]:
    state = GameState.of(rules, deal.layout)
    plays: list[dict[str, Any]] = []
    for seat, card, take in deal.moves:
        # The state clears the table after the last card, while the viewer shows what was left on it.
        table = table_after(state.table_bits, card, take)
        play: dict[str, Any] = {"seat": seat, "card": NAMES[card], "table": _names(table)}
        if state.apply(card, take):
            play["scopa"] = True
        if take:
            play["take"] = _names(take)
        if take or state.is_over:
            play["tally"] = _tally(state)
        plays.append(play)
    gained = [points.total for points in deal.points] if deal.points else [0, 0]
    return {
        "dealer": deal.layout.dealer,
        "hands": [str(hand) for hand in deal.layout.hands],
        **({"redeals": [list(map(str, hands)) for hands in deal.layout.redeals]} if rules.has_stock else {}),
        "table": str(deal.layout.table),
        "plays": plays,
        "leftovers_to": state.last_capture if state.is_over and plays[-1]["table"] else None,
        "points": deal.points and [points._asdict() | {"total": points.total} for points in deal.points],
        "before": before,
        "after": [before[0] + gained[0], before[1] + gained[1]],
    }


@lru_cache(maxsize=4096)
def _names(cards: int) -> str:
    return str(CardSet.from_bits(cards))


def _tally(state: GameState) -> list[list[int]]:
    """What each team holds towards each item, in the order of `Points`."""
    return [
        [scope, stats.cards, stats.coins, int(stats.settebello), stats.primiera_total, stats.napula]
        for scope, stats in zip(state.scope, state.stats, strict=True)
    ]
