"""Putting text together in one buffer that is used again and again. `c_buffers.pxd` has the same in C."""


def put(text: bytearray, at: int, piece: bytes) -> int:
    """Write `piece` over `text` from `at`, which is at most its length. Returns where the piece ends."""
    text[at : at + len(piece)] = piece
    return at + len(piece)


def cut(text: bytearray, start: int, end: int) -> bytes:
    return bytes(text[start:end])
