"""Comparing a student's name as a download gives it with the same name in a class list."""

import re
import unicodedata
from difflib import SequenceMatcher

_MOST_WORDS = 12
_LONGEST = 200


def tidy(text: str) -> str:
    """With single spaces, and with accents stored one way."""
    return unicodedata.normalize("NFC", " ".join(text.replace("\0", "").split()))


def words(name: str) -> list[str]:
    """In lower case, without accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", name[:_LONGEST].casefold())
    return re.findall(r"[^\W_]+", "".join(char for char in decomposed if not unicodedata.combining(char)))


def squashed(name: str) -> str:
    """Its letters and digits alone: `D'Amico, Niccolò` gives `damiconiccolo`."""
    return "".join(words(name))


def spellings(name: str) -> set[str]:
    """The name squashed, with each of its words first in turn, since a surname may come first or last."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(min(len(parts), _MOST_WORDS))}


def could_be(label: str, name: str) -> bool:
    """Whether a download that says `label` may mean this person. A middle name or a letter may differ."""
    rest, parts = squashed(label), words(name)
    if len(parts) > 1 and all(part in rest for part in parts):
        return True
    if any(SequenceMatcher(None, rest, spelling).ratio() >= 0.8 for spelling in spellings(name)):
        return True
    for part in sorted(parts, key=len, reverse=True):
        rest = rest.replace(part, "", 1)
    return not rest
