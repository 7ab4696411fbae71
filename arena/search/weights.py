"""The trained policies: one for rules in which an ace sweeps the table, and one for the rest."""

import json
import struct
from binascii import a2b_base64
from functools import cache
from pathlib import Path

from arena.scopa import Rules
from arena.search.policy import UNITS, Policy


def weights_path(ace_sweeps: bool) -> Path:
    return Path(__file__).with_name("weights_assi.json" if ace_sweeps else "weights_scopone.json")


def read_weights(path: Path) -> tuple[int, ...]:
    """The inputs' weights and then the outputs', stored as little-endian 16-bit integers in base 64."""
    packed = a2b_base64(json.loads(path.read_bytes())["weights"])
    return struct.unpack(f"<{len(packed) // 2}h", packed)


@cache
def trained_policy(ace_sweeps: bool) -> Policy:
    weights = read_weights(weights_path(ace_sweeps))
    return Policy(weights[:-UNITS], weights[-UNITS:])


def policy_knows(rules: Rules) -> bool:
    return rules.players == 4 and not rules.has_stock


def policy_for(rules: Rules) -> Policy:
    """Raises `ValueError` for a game unlike those that the policies were trained on."""
    if not policy_knows(rules):
        game = f"{rules.players} players" + " with a stock" * rules.has_stock
        raise ValueError(
            f"the champion's policy was trained for 4 players without a stock, and cannot play {game}: "
            "use ismcts, or worlds without infer and quick_playout"
        )
    return trained_policy(bool(rules.ace_sweeps))
