"""The files of trained weights. The champion has one for each family of rules."""

import struct
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.scopa import Rules
from arena.search import layers
from arena.search.features import POLICY_FEATURES
from arena.search.networks import Critic, Network
from arena.search.policy import Policy

VERSION = 2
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


def check_version(version: int) -> None:
    """Refuse any champion but this release's, so that a bot that names its own never gets another's unawares."""
    if version != VERSION:
        raise ValueError(
            f"version={version!r} is not in this release, which has only champion@{VERSION}: "
            f"write version={VERSION}, or leave it out"
        )


def networks_for(rules: Rules) -> tuple[Policy, Critic]:
    return _networks(family_of(rules))


@cache
def _networks(family: str) -> tuple[Policy, Critic]:
    policy, critic = unpack(Path(__file__).with_name(f"weights_2_{family}.bin").read_bytes())
    return Policy(Network(*policy)), Critic(Network(*critic))
