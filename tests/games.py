"""Rules and deals for property tests."""

import random

from hypothesis import strategies as st

from arena.scopa import ALL_PRESETS, GameState, Rules
from arena.scopa.dealing import layouts

four_whole_hands = st.builds(
    Rules,
    target=st.sampled_from([1, 11, 31]),
    table_cards=st.sampled_from([0, 4]),
    ace_sweeps=st.booleans(),
    ace_scopa=st.booleans(),
    ace_takes_itself=st.booleans(),
    ace_takes_only_ace=st.booleans(),
    napula=st.booleans(),
    players=st.just(4),
    hand_size=st.none(),
)
two_whole_hands = four_whole_hands.map(lambda rules: rules._replace(players=2))
with_a_stock = (four_whole_hands | two_whole_hands).map(lambda rules: rules._replace(table_cards=4, hand_size=3))
any_rules = four_whole_hands | two_whole_hands | with_a_stock

SCOPA = ALL_PRESETS["scopa"]
ORDINARY = {"two": SCOPA, "four": SCOPA._replace(players=4), "two, whole hands": SCOPA._replace(hand_size=None)}


def random_deal(seed, rules):
    """Yield one deal's state before each random play, and once more at the end."""
    state = GameState.of(rules, next(layouts(str(seed).encode(), rules)))
    chance = random.Random(seed)
    while not state.is_over:
        yield state
        state.play(chance.choice(state.legal_plays()))
    yield state
