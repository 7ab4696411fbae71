"""Pieces of text, encoded once, from which the protocol's messages and the export are built.

They stay out of the compiled modules because Cython 3.3 drops a reference to None in each comprehension at
module level, which ends in a crash on Python 3.11.
"""

from arena.scopa.cards import NAMES
from arena.scopa.scoring import Points

_QUOTED = [f'"{name}"'.encode() for name in NAMES]
# The names in each of a bitmap's five bytes, for all 256 values of the byte; then the same after a comma.
BYTE_NAMES = [
    comma + b",".join([_QUOTED[8 * place + bit] for bit in range(8) if value >> bit & 1])
    for comma in (b"", b",")
    for place in range(5)
    for value in range(256)
]
TAKING = [b'{"card":%b,"take":[' % name for name in _QUOTED]
PLAYED = [b'{"seat":%d,"card":%b,"take":[' % (seat, name) for seat in range(4) for name in _QUOTED]
NUMBERS = [b"%d" % number for number in range(41)]
_POINTS = b",".join([b'"%b":%%d' % item.encode() for item in Points._fields])
POINTS_JSON = b"[{%b},{%b}]" % (_POINTS, _POINTS)
CARD_CELLS = [f",{name}".encode() for name in NAMES]
# As in BYTE_NAMES, but unquoted and each followed by a space.
_UNQUOTED = [names.replace(b'"', b"").replace(b",", b" ") for names in BYTE_NAMES[: 5 * 256]]
SPACED_NAMES = [names + b" " if names else b"" for names in _UNQUOTED]
