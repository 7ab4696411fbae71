"""Pieces of JSON, encoded once, from which `wire` builds the protocol's messages.

They stay out of that compiled module because Cython 3.3 drops a reference to None in each comprehension at
module level, which ends in a crash on Python 3.11.
"""

from arena.scopa.cards import NAMES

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
