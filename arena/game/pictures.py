"""Packing the pictures of a replay for the web viewer, whose viewer.js unpacks them."""

import base64
import hashlib
import json
import re
import zlib
from collections import defaultdict
from itertools import count
from operator import sub

# A shape that SVG defines, a tag of SVG, or a line of text.
_PIECE = re.compile(r"<symbol id.{1,2000}?</symbol>|<g id.{1,2000}?</g>|[^\n>]{1,200}[\n>]?|[\n>]")


class PicturePack:
    """Keeps each line or tag once, since a play changes few of them. Compression alone looks back only 32 KB."""

    def __init__(self) -> None:
        self._places: dict[bytes, int] = {}
        self._pieces: defaultdict[str, int] = defaultdict(count().__next__)
        self._compressor = zlib.compressobj()
        self._packed = bytearray()

    def add(self, picture: str) -> int:
        """Its place among the different pictures."""
        digest = hashlib.sha256(picture.encode(errors="surrogatepass")).digest()
        if digest not in self._places:
            self._places[digest] = len(self._places)
            numbers = list(map(self._pieces.__getitem__, _PIECE.findall(picture)))
            # Each number is given as the step from the one before, which is mostly 1 and so compresses to nothing.
            self._write_line(list(map(sub, numbers, [0, *numbers])))
        return self._places[digest]

    def finish(self) -> str:
        """A line of JSON for each picture and then one with all the pieces, compressed and in Base64."""
        self._write_line(list(self._pieces))
        return base64.b64encode(self._packed + self._compressor.flush()).decode()

    def _write_line(self, values: list[int] | list[str]) -> None:
        self._packed += self._compressor.compress(f"{json.dumps(values, separators=(',', ':'))}\n".encode())
