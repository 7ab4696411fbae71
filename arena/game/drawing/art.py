"""The pieces and cards in assets/, of which a drawing carries only those that it shows."""

import re
from functools import cache, lru_cache
from pathlib import Path
from xml.etree import ElementTree

FOLDER = Path(__file__).with_name("assets")
_REFERENCE = re.compile(r'(?:href="|url\()#([\w-]+)')


@lru_cache(maxsize=16)
def definitions(shapes: frozenset[str]) -> str:
    """The SVG that defines these shapes, and those that they are made of."""
    needed = {part for shape in shapes for part in _parts_of(shape)}
    return "".join(_shapes()[part] for part in sorted(needed))


@cache
def _parts_of(shape: str) -> frozenset[str]:
    return frozenset([shape]).union(*map(_parts_of, _REFERENCE.findall(_shapes()[shape])))


@cache
def _shapes() -> dict[str, str]:
    """Each by its id."""
    from jinja2 import Template  # not at the top, so that a bot which imports a game's file starts quickly

    shapes = {}
    for file in sorted(FOLDER.glob("*.svg")):
        sheet = ElementTree.fromstring(Template(file.read_text()).render())
        for shape in sheet.iterfind(".//*[@id]"):
            shapes[shape.attrib["id"]] = re.sub(r"\s*\n\s*", "", ElementTree.tostring(shape, "unicode"))
    return shapes
