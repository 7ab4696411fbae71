"""Installed fonts for the letters that the charts' own font lacks, such as Chinese, Japanese and Korean ones."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_UNUSUAL = ("serif", "mono", "bold", "light", "thin", "black", "italic", "unifont")


@contextmanager
def fallback_fonts(text: str, *, needs_truetype: bool) -> Iterator[tuple[list[str], str]]:
    """The families to try after DejaVu Sans, and the letters of `text` that no installed font has."""
    own = FT2Font(font_manager.findfont(font_manager.FontProperties(family=["DejaVu Sans"])))
    missing = {letter for letter in text if letter.isprintable() and not own.get_char_index(ord(letter))}
    if not missing:
        yield [], ""
        return
    manager, logger = font_manager.fontManager, logging.getLogger(font_manager.__name__)
    known, level, families = manager.ttflist.copy(), logger.level, []
    logger.setLevel(logging.ERROR)  # it would complain of every font that has no bold
    try:
        with tempfile.TemporaryDirectory() as folder:
            for path, font in _installed():
                if found := {letter for letter in missing if font.get_char_index(ord(letter))}:
                    if needs_truetype:
                        path = _as_truetype(path, found, Path(folder))
                    manager.addfont(path)  # matplotlib lists the fonts once, and misses those installed since
                    families.append(FT2Font(path).family_name)
                    if not (missing := missing - found):
                        break
            yield families, "".join(sorted(missing))
    finally:
        manager.ttflist = known
        logger.setLevel(level)


def _installed() -> Iterator[tuple[str, FT2Font]]:
    """Plain sans-serif fonts first. Colour and bitmap fonts, and macOS's font of placeholders, are of no use."""
    names = {path: Path(path).name.lower() for path in font_manager.findSystemFonts()}
    for path in sorted(names, key=lambda path: (sum(word in names[path] for word in _UNUSUAL), names[path])):
        with suppress(OSError, RuntimeError):
            if "emoji" not in names[path] and "lastresort" not in names[path] and (font := FT2Font(path)).scalable:
                yield path, font


def _as_truetype(path: str, letters: set[str], folder: Path) -> str:
    """The path of a TrueType font with these letters.

    Matplotlib tells a PDF that every font is TrueType, so the letters of any other, like Noto's, are redrawn.
    """
    from fontTools.fontBuilder import FontBuilder  # type: ignore[import-untyped]
    from fontTools.pens.cu2quPen import Cu2QuPen  # type: ignore[import-untyped]
    from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]
    from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

    with TTFont(path, fontNumber=0, lazy=True) as font:
        if "glyf" in font:
            return path
        shapes, name_of = font.getGlyphSet(), font.getBestCmap()
        wanted = {code: name_of[code] for code in sorted(map(ord, letters))}
        glyphs = {".notdef": TTGlyphPen(None).glyph()}
        for name in wanted.values():
            pen = TTGlyphPen(None)
            shapes[name].draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
            glyphs[name] = pen.glyph()
        family = f"{font['name'].getBestFamilyName()} TrueType"
        builder = FontBuilder(font["head"].unitsPerEm)
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap(wanted)
        builder.setupGlyf(glyphs)
        builder.setupHorizontalMetrics({name: font["hmtx"].metrics.get(name, (0, 0)) for name in glyphs})
        builder.setupHorizontalHeader(ascent=font["hhea"].ascent, descent=font["hhea"].descent)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family.replace(" ", "")})
    builder.setupOS2()
    builder.setupPost()
    builder.font["head"].created = builder.font["head"].modified = font["head"].created  # the same chart, the same file
    builder.font.recalcTimestamp = False
    builder.save(redrawn := str(folder / f"{Path(path).stem}.ttf"))
    return redrawn
