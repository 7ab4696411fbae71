"""Rules and deals for property tests."""

import random

from hypothesis import strategies as st

from arena.scopa import GameState, Rules
from arena.scopa.dealing import layouts

any_rules = st.builds(
    Rules,
    target=st.sampled_from([1, 11, 31]),
    table_cards=st.sampled_from([0, 4]),
    ace_sweeps=st.booleans(),
    ace_scopa=st.booleans(),
    ace_takes_itself=st.booleans(),
    ace_takes_only_ace=st.booleans(),
    napula=st.booleans(),
)


def random_deal(seed, rules):
    """Yield one deal's state before each random play, and once more at the end."""
    state = GameState(rules, *next(layouts(str(seed).encode(), rules)))
    chance = random.Random(seed)
    while not state.is_over:
        yield state
        state.play(chance.choice(state.legal_plays()))
    yield state
