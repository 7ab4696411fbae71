"""The files of trained weights. Each version of the champion has one for each family of rules that it plays."""

import json
import struct
import zlib
from binascii import a2b_base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.scopa import Rules
from arena.search import layers
from arena.search.features import POLICY_FEATURES
from arena.search.networks import Critic, Network, Policy2
from arena.search.policy import Policy
from arena.search.policy_1 import UNITS, Policy1

_DENSE = struct.Struct(f"<{layers.UNITS * (layers.HIDDEN + 1) + layers.HIDDEN}h")


class Weights(NamedTuple):
    """One network's: a row of signed bytes for each feature, and the rest as 16-bit numbers."""

    rows: bytes
    dense: Sequence[int]


def pack(policy: Weights, critic: Weights) -> bytes:
    return zlib.compress(b"".join(_DENSE.pack(*each.dense) + each.rows for each in (policy, critic)), 9)


def unpack(packed: bytes) -> tuple[Weights, Weights]:
    data, middle = zlib.decompress(packed), _DENSE.size + POLICY_FEATURES * layers.UNITS
    policy, critic = (Weights(part[_DENSE.size :], _DENSE.unpack_from(part)) for part in (data[:middle], data[middle:]))
    return policy, critic


def family_of(rules: Rules) -> str:
    if rules.players != 4 or rules.has_stock:
        return "scopa"
    return "assi" if rules.ace_sweeps else "scopone"


def networks_for(rules: Rules, version: int) -> tuple[Policy, Critic | None]:
    """Raises `ValueError` for a version that does not exist, or that was not trained for these rules."""
    if version not in (1, 2):
        raise ValueError(f"version is 1 or 2, not {version!r}")
    if version == 2:
        return _second(family_of(rules))
    if family_of(rules) == "scopa":
        game = f"{rules.players} players" + " with a stock" * rules.has_stock
        raise ValueError(
            f"the policy of champion@1 was trained for 4 players without a stock, and cannot play {game}: "
            "pass version=2"
        )
    return _first(family_of(rules)), None


@cache
def _first(family: str) -> Policy:
    """The file has the inputs' weights and then the outputs', as little-endian 16-bit integers in base 64."""
    packed = a2b_base64(json.loads(Path(__file__).with_name(f"weights_1_{family}.json").read_bytes())["weights"])
    weights = struct.unpack(f"<{len(packed) // 2}h", packed)
    return Policy1(weights[:-UNITS], weights[-UNITS:])


@cache
def _second(family: str) -> tuple[Policy, Critic]:
    policy, critic = unpack(Path(__file__).with_name(f"weights_2_{family}.bin").read_bytes())
    return Policy2(Network(*policy)), Critic(Network(*critic))
