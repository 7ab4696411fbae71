"""Where each number of the encoding stands, and what each action means. Trained policies rely on it: change nothing."""

from itertools import accumulate, pairwise

from arena.scopa.cards import CARDS

_SIZES = {
    **dict.fromkeys(("hand", "table", "unseen", "our_pile", "their_pile"), 40),
    **dict.fromkeys(("played_by_me", "played_by_next", "played_by_partner", "played_by_previous"), 40),
    **dict.fromkeys(("played_at", "taken_at"), 40),
    **dict.fromkeys(("hand_ranks", "table_ranks", "unseen_ranks", "table_total"), 10),
    "position": 4,
    **dict.fromkeys(("last_capture", "scope", "score"), 2),
    **dict.fromkeys(("cards_remaining", "stock", "target"), 1),
    "rules": 8,
}

FIELDS = dict(zip(_SIZES, (slice(*ends) for ends in pairwise(accumulate(_SIZES.values(), initial=0))), strict=True))
"""Each part of an observation by name.

>>> FIELDS["table"]
slice(40, 80, None)
"""

OBSERVATION_SIZE = sum(_SIZES.values())
"""How many numbers an observation has."""

MAX_TAKES = (4, 6, 4, 7, 10, 12, 14, 16, 21, 25)
"""For each rank, the most captures that one card can choose among, on any table that any rules can lead to."""

ACTIONS = tuple(
    (card, choice) for choice in range(max(MAX_TAKES) + 1) for card in CARDS if choice <= MAX_TAKES[card.rank - 1]
)
"""Each action's card and choice. Choice 0 lays the card, and choice n is its nth capture in `view.legal`.

>>> len(ACTIONS), ACTIONS[24], ACTIONS[64]
(516, (7d, 0), (7d, 1))
"""

# The same for the compiled modules, which cannot hold a comprehension: see arena.scopa.pieces.
CARD_OF = [card.number for card, _ in ACTIONS]
CHOICE_OF = [choice for _, choice in ACTIONS]
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
ACTION_AT = [_NUMBERS.get((card, choice), -1) for choice in range(max(MAX_TAKES) + 2) for card in CARDS]
"""The action at `40 * choice + card`, or -1. Every card's actions end with a -1."""
