"""Everything random in a tournament, derived from its seed. Stored results are verified against this."""

import hmac
import json
from collections.abc import Sequence

from arena.store.records import BotRecord


def is_guessable(seed: str) -> bool:
    """A bot can try every seed of fewer characters against its own hand."""
    return len(seed) < 20


def rotation_key(seed: str, lineup: Sequence[BotRecord], number: int) -> bytes:
    """The key of a rotation's chance and opening. No two rotations of a tournament share one."""
    if len(lineup) == 2:  # stored results were dealt from four names, with each bot as its own partner
        lineup = [*lineup, *lineup]
    identity = json.dumps([[[bot.entered_as, bot.generation] for bot in lineup], number])
    return hmac.digest(seed.encode(), identity.encode(), "sha256")
