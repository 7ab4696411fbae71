"""Trying a bot without the referee: in its author's tests, a notebook or a debugger."""

import random

from arena.scopa import ALL_PRESETS, DECK, CardSet, GameState, Match, Rules, View
from arena.scopa.layout import redeals_of
from arena.sdk.bot import Player, as_play, new_bot


def position(
    *,
    hand: str,
    table: str = "",
    ours: str = "",
    theirs: str = "",
    unseen: str | None = None,
    score: tuple[int, int] = (0, 0),
    rules: Rules | str = "scopa-dassi",
) -> View:
    """Seat 0's view of a position written as text.

    `ours` and `theirs` are cards already captured, and `unseen` the other hands and the stock together. By default the
    others hold as many cards as seat 0; with fewer, seat 0 plays later in the round, so `unseen=""` with one
    card in hand is the deal's last play. Cards not named fill the other hands, then the stock, then the piles, evenly.

    >>> [str(play) for play in position(table="3c 4s", hand="7d 9b").legal]
    ['7d taking 3c 4s', '9b taking nothing']
    >>> position(hand="7d", rules="scopa").stock, position(hand="7d", unseen="2c", rules="scopa").stock
    (30, 0)
    """
    variant = checked_rules(rules)
    groups = [CardSet(text) for text in (hand, table, ours, theirs, unseen or "")]
    free = DECK
    for group in groups:
        if group - free:
            raise ValueError(f"{group - free} is in two places")
        free -= group
    mine, on_table, our_pile, their_pile, others = groups
    size = len(mine)
    if not 1 <= size <= variant.cards_per_hand:
        raise ValueError(f"a hand holds 1 to {variant.cards_per_hand} cards, not {size}")
    spare = list(free)
    random.Random(0).shuffle(spare)
    rivals = variant.players - 1
    most = rivals * size
    if unseen is None:
        wanted = most + _stock_within(len(spare) - most, variant)
        others, spare = CardSet(spare[:wanted]), spare[wanted:]
    stock = _stock_within(len(others), variant)
    undealt, held = list(others)[:stock], list(others)[stock:]
    already_played = most - len(held)
    if not 0 <= already_played <= rivals:
        beside = f", beside a stock of {stock}" if variant.has_stock else ""
        raise ValueError(f"the other hands must hold {most - rivals} to {most} cards, not {len(held)}{beside}")
    hands = [mine, *(CardSet(held[seat::rivals]) for seat in range(rivals))]
    state = GameState(variant, rivals - already_played, hands, on_table, score, redeals=redeals_of(undealt, variant))
    state.pile_bits = [(our_pile | CardSet(spare[::2])).bits, (their_pile | CardSet(spare[1::2])).bits]
    state.last_capture = next((team for team in (1, 0) if state.pile_bits[team]), None)
    return state.view()


def _stock_within(cards: int, rules: Rules) -> int:
    """The largest stock of at most this many cards that a deal can have."""
    dealt_at_once = rules.players * rules.cards_per_hand
    return min(max(cards, 0) // dealt_at_once * dealt_at_once, rules.plays_per_deal - dealt_at_once)


def play_match(first: Player, second: Player, *, seed: int = 0, rules: Rules | str = "scopa-dassi") -> Match:
    """Play one match in this process, `first` as team 0. There is no clock, and exceptions reach the caller.

    The same seed gives the same deals, so swapping the players plays the mirrored match.

    >>> def first_legal(view):
    ...     return view.legal[0]
    >>> match = play_match(first_legal, first_legal, rules="scopa")
    >>> match.score[match.winner] >= 11, len(match.deals[0].plays)
    (True, 36)
    """
    from arena.scopa.dealing import layouts  # hashlib would slow the start of every bot

    variant = checked_rules(rules)
    match = Match(variant, layouts(f"practice {seed}".encode(), variant))
    callers_state = random.getstate()  # each bot seeds the module, as it does in a process of its own
    try:
        _play_out(match, first, second, random.Random(seed))
    finally:
        random.setstate(callers_state)
    return match


def _play_out(match: Match, first: Player, second: Player, seeds: random.Random) -> None:
    seats = range(match.rules.players)
    bots = [new_bot((first, second)[seat % 2], seat, match.rules, seeds.getrandbits(32)) for seat in seats]
    while match.winner is None:
        state = match.state
        while not state.is_over:
            state.play(as_play(bots[state.seat].play(state.view())))
        points = match.end_deal()
        for bot in bots:
            bot.deal_end(points, match.score)
    for bot in bots:
        bot.match_end(match.winner, match.score, match.reason)


def checked_rules(rules: Rules | str) -> Rules:
    """The rules themselves, or a preset's. Raises `ValueError` unless they can be played."""
    if isinstance(rules, str) and rules not in ALL_PRESETS:
        raise ValueError(f"unknown rules {rules!r}: choose from {', '.join(ALL_PRESETS)}")
    variant = ALL_PRESETS[rules] if isinstance(rules, str) else rules
    if not isinstance(variant, Rules):
        raise TypeError(f"rules must be a preset's name or a Rules, not {rules!r}")
    variant.check()
    return variant
