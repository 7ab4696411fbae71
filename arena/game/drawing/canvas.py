"""What every drawing of the kit is made on."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple

from arena.game.drawing import art
from arena.text import printable, suggestion

GOLD = "#ffd34d"
"""Of whatever is pointed out."""
COLOURS = {
    "white": "#fbf7ec",
    "black": "#2b2a29",
    "red": "#dc3b2f",
    "yellow": "#f7cb2d",
    "blue": "#56b4e9",
    "orange": "#ee9a1d",
    "green": "#3ecf9a",
    "pink": "#e58fc0",
}
PIECES = ("stone", "disc", "crowned", "cross", "ring", "king", "queen", "rook", "bishop", "knight", "pawn")


class Spot(NamedTuple):
    """A part of a drawing that a person can tap."""

    x: float
    y: float
    width: float
    height: float
    label: str


class Svg(str):
    """The text of a drawing. Its spots are beside the text, since only a person's table needs them."""

    size: tuple[float, float]
    spots: Mapping[Hashable, Spot]


class Canvas:
    """A rounded board of one colour. x runs to the right and y down, and each thing is placed by its centre.

    >>> canvas = Canvas(300, 100)
    >>> canvas.piece(50, 50, "knight", "black")
    >>> canvas.spot("knight", 50, 50, 100, 100)
    >>> canvas.svg().startswith("<svg")
    True
    """

    def __init__(self, width: float, height: float, colour: str = "#1d2b36") -> None:
        self.width, self.height = width, height
        self._parts: list[str] = []
        self._shapes: set[str] = set()
        self._spots: dict[Hashable, Spot] = {}
        self.box(width / 2, height / 2, width, height, colour, radius=max(width, height) / 45)

    def add(self, svg: str) -> None:
        """Any SVG elements of your own."""
        self._parts.append(svg)

    def box(self, x: float, y: float, width: float, height: float, colour: str, radius: float = 0) -> None:
        self.add(
            tag("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, rx=radius, fill=paint(colour))
        )

    def text(self, x: float, y: float, text: object, size: float = 24, colour: str = "white") -> None:
        self.add(tag("text", str(text), x=x, y=y + size * 0.35, font_size=size, fill=paint(colour)))

    def piece(self, x: float, y: float, piece: str, colour: str = "white", size: float = 100) -> None:
        self._shapes.add(piece)
        self._parts.append(_piece_tag(x, y, piece, colour, size))

    def plate(
        self, x: float, y: float, seat: int, note: object = "", *, on_turn: bool = False, width: float = 200
    ) -> None:
        """The name of the bot or the person in a seat, with a note under it."""
        size, ink = width / 9, "#2a2109" if on_turn else "#fff"
        lines = 1 if note == "" else 2
        self.box(x, y, width, size * (0.5 + 1.1 * lines), "#ffe08a" if on_turn else "#0006", radius=size * 0.6)
        baseline = y + size * (0.35 - 0.55 * (lines - 1))
        # The viewer's board.js puts the name in place of these words, and squeezes it into the room.
        where = tag("text", f"Seat {seat}", data_room=width - size, font_size=size, x=x, y=baseline, fill=ink)
        self.add(f'<g font-weight="700">{where}</g>')
        if lines == 2:
            self.text(x, y + size * 0.58, note, size * 0.88, ink)

    def spot(self, name: Hashable, x: float, y: float, width: float, height: float, label: str = "") -> None:
        """Name a rectangle, so that `taps` can tie a play to it. A screen reader says the label."""
        self._spots[name] = Spot(x - width / 2, y - height / 2, width, height, label or str(name))

    def svg(self) -> Svg:
        """What `drawing` returns."""
        drawing = Svg(
            f'<svg xmlns="http://www.w3.org/2000/svg" data-kit="" viewBox="0 0 {self.width:g} {self.height:g}" '
            'font-family="Arial, Helvetica, sans-serif" text-anchor="middle">'
            f"<defs>{art.definitions(frozenset(self._shapes))}</defs>{''.join(self._parts)}</svg>"
        )
        drawing.size, drawing.spots = (self.width, self.height), self._spots
        return drawing

    def _use(self, shape: str, **attributes: str | float) -> None:
        self._shapes.add(shape)
        self.add(tag("use", href=f"#{shape}", **attributes))


@lru_cache(maxsize=4096)  # each frame of a match repeats most of the one before
def _piece_tag(x: float, y: float, piece: str, colour: str, size: float) -> str:
    check_choice("piece", piece, PIECES)
    details = "#d9d4c7" if colour == "black" else "#2b2a29"
    return tag("use", href=f"#{piece}", transform=placed(x, y, size / 100), color=paint(colour), stroke=details)


@lru_cache(maxsize=4096)
def tag(name: str, text: str | None = None, /, **attributes: str | float) -> str:
    """An SVG element. `font_size` is written font-size."""
    values = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else format(value, "g")}"'
        for key, value in attributes.items()
    )
    return f"<{name}{values}/>" if text is None else f"<{name}{values}>{escape(printable(text))}</{name}>"


@lru_cache(maxsize=4096)
def placed(x: float, y: float, scale: float = 1, angle: float = 0) -> str:
    """The transform that moves a shape there from the origin."""
    turned = f" rotate({angle:g})" if angle else ""
    scaled = f" scale({scale:.3g})" if scale != 1 else ""
    return f"translate({round(x, 1):g} {round(y, 1):g}){turned}{scaled}"


def paint(colour: str) -> str:
    return COLOURS.get(colour, colour)


def check_choice(kind: str, word: object, choices: Collection[str]) -> None:
    if word not in choices:
        raise ValueError(f"there is no {kind} {word!r}; {suggestion(str(word), choices)}")
