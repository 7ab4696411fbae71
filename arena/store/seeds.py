"""Everything random in a tournament, derived from its seed. Stored results are verified against this."""

import hashlib
import hmac
import json
from collections.abc import Sequence

from arena.store.records import BotRecord


def pair_key(seed: str, lineup: Sequence[BotRecord], number: int) -> bytes:
    """The key of a mirrored pair's deals. No two pairs of a tournament share one."""
    identity = json.dumps([[[bot.name, bot.generation] for bot in lineup], number])
    return hmac.digest(seed.encode(), identity.encode(), "sha256")


def bot_seeds(key: bytes, half: int) -> list[int]:
    """The `seed` that each seat gets in one match of the pair; it tells nothing about the cards."""
    digest = hashlib.shake_256(b"bots" + bytes([half]) + key).digest(16)
    return [int.from_bytes(digest[start : start + 4]) for start in range(0, 16, 4)]
