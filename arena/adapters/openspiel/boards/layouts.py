"""Boards in fixed-width text, for the games whose own text is a code, such as a line of FEN."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase

_PROMOTED = (("E", "queen"), ("C", "rook"), ("A", "bishop"), ("H", "knight"))
"""Crazyhouse has letters of their own for these."""
_HIVE_STEPS = {"-": (2, 0), "/": (1, -1), "\\": (1, 1)}
"""For a mark after the neighbour's name, in half tiles across and rows down. One before it means the opposite."""


def laid_out(game: str, text: str) -> str:
    lines = _LAYOUTS.get(game, str)(text).expandtabs().splitlines()
    return "\n".join(line.rstrip() for line in lines).strip("\n")


def fen_rows(placement: str) -> list[list[str]]:
    """From the top. An empty square is a full stop, and shogi's promoted pieces keep their plus."""
    filled = re.sub(r"\d", lambda run: "." * int(run[0]), placement.partition("[")[0])
    return [re.findall(r"\+?[A-Za-z.?]", row) for row in filled.split("/")]


def _labelled(rows: Sequence[Sequence[str]], columns: Iterable[object], names: Iterable[object], width: int = 2) -> str:
    heads = "".join(f"{head!s:>{width}}" for head, _ in zip(columns, rows[0], strict=False))
    lines = [
        f"{name!s:>2} " + "".join(f"{cell:>{width}}" for cell in row) for name, row in zip(names, rows, strict=False)
    ]
    return "\n".join([*lines, "", f"   {heads}"])


def _chess(text: str) -> str:
    """What a seat observes in a variant with secrets is not quite FEN, and Kriegspiel's umpire adds a line."""
    fen, _, umpire = text.partition("\n")
    placement, *fields = fen.split()
    rows = fen_rows(placement)
    notes = [f"{side} to move" for letter, side in (("w", "White"), ("b", "Black")) if letter in fields]
    if pocket := placement.partition("[")[2].rstrip("]"):
        notes.append(f"In hand: {' '.join(pocket)}")
    notes += [f"{letter} is a pawn that became a {piece}" for letter, piece in _PROMOTED if letter in placement.upper()]
    board = _labelled(rows, ascii_lowercase, range(len(rows), 0, -1))
    return "\n".join([board, "", "White is in capitals", *notes, umpire])


def _reconnaissance(text: str) -> str:
    """In an observation, the player is the one who observes, and a space is a square that is not seen."""
    found = re.fullmatch(r"(.*) (\S+) ([sm]) ([c-]) ([wb]) ([i-])", text)
    if not found:
        return _chess(text)
    placement, _, phase, capture, side, illegal = found.groups()
    notes = ["Next: sense" if phase == "s" else "Next: move"]
    if capture == "c":
        notes.append("A piece was captured")
    if illegal == "i":
        notes.append("That move was illegal")
    return _chess("\n".join([f"{placement.replace(' ', '1')} {side}", *notes]))


def _shogi(sfen: str) -> str:
    placement, side, hands, _ = sfen.split()
    held = [piece * int(number or 1) for number, piece in re.findall(r"(\d*)([A-Za-z])", hands)]
    sente, gote = (" ".join(filter(is_own, held)) or "nothing" for is_own in (str.isupper, str.islower))
    board = _labelled(fen_rows(placement), range(9, 0, -1), ascii_lowercase, 3)
    mover = "Sente" if side == "b" else "Gote"
    return f"Gote holds {gote}\n\n{board}\n\nSente holds {sente}\nSente is in capitals. {mover} to move"


def hive_places(text: str) -> dict[str, tuple[int, int]]:
    """Of each tile. The text is the list of moves, each of which puts a tile beside or on another."""
    _, _, _, *moves = filter(None, text.split(";"))
    places: dict[str, tuple[int, int]] = {}
    for tile, _, target in (move.partition(" ") for move in moves if move != "pass"):
        x, y = places.get(target.strip("-/\\"), (0, 0))
        before, after = _HIVE_STEPS.get(target[:1], (0, 0)), _HIVE_STEPS.get(target[-1:], (0, 0))
        places.pop(tile, None)  # so that a tile comes after those that it lies on
        places[tile] = x + after[0] - before[0], y + after[1] - before[1]
    return places


def _hive(text: str) -> str:
    if not text.startswith("Base"):  # with ansi_color_output, it is a board already
        return text
    places, turn = hive_places(text), text.split(";")[2]
    tops = {place: tile for tile, place in places.items()}
    covered = [f"{tile} is under {tops[place]}" for tile, place in places.items() if tops[place] != tile]
    across, down = (range(min(each) - 1, max(each) + 2) for each in zip(*tops or [(0, 0)], strict=True))
    rows = [
        "   " * ((across[0] + y) % 2) + "".join(f"{tops.get((x, y), ' .'):6}" for x in across if (x + y) % 2 == 0)
        for y in down
    ]
    return "\n".join(["\n\n".join(rows), "", f"{turn.partition('[')[0]} to move", *covered])


def _numbered_grid(text: str) -> str:
    """Plays name a cell by its row and its column, from 0."""
    lines = text.splitlines()
    width = max(map(len, lines))
    rows = [line for line in lines if len(line) == width]
    return _labelled(rows, range(width), range(len(rows)), 2 if width <= 10 else 3)


def _spaced(text: str) -> str:
    """With a space after each cell, since letters are about twice as tall as they are wide."""
    return "\n".join(map(" ".join, text.splitlines()))


def _bracketed(text: str) -> str:
    return re.sub(r"\[([^][]*)\]", r"\1\n", text)


def _leduc(text: str) -> str:
    """Cards and bets have numbers in place of names."""

    def named(pattern: str, name: Callable[[int], str], text: str) -> str:
        return re.sub(pattern, lambda found: found[1] + " ".join(name(int(each)) for each in found[2].split()), text)

    text = named(r"(Round\d: )([\d ]+)", ("fold", "call", "raise").__getitem__, _bracketed(text))
    cards = r"(Private: |Public: |Cards \(.*\): )([-\d ]+)"
    return named(cards, lambda card: "JQKA"[card // 2] if 0 <= card < 8 else "-" if card < 0 else str(card), text)


def _liars_dice(text: str) -> str:
    words = text.split()
    dice = [" ".join(word) for word in words if word.isdigit()]
    bids = [word.replace("-", " of ") for word in words if "-" in word or word == "Liar"]
    return "\n".join([f"Dice: {'  |  '.join(dice)}", "Bids:" if bids else "No bid yet", *(f"  {bid}" for bid in bids)])


def _skat(text: str) -> str:
    """With a rank and a suit for each of Unicode's playing cards, which are illegible at the size of a letter."""

    def named(found: re.Match[str]) -> str:
        suit, rank = divmod(ord(found[0]) - 0x1F0A0, 16)
        return "-A23456789TJ-QK-"[rank] + "♠♥♦♣"[suit]

    return re.sub("[\U0001f0a1-\U0001f0de]", named, text.replace("|", "\n"))


def _dominoes(text: str) -> str:
    tiles = re.sub(r"'?\((\d)\.0, (\d)\.0\)'?", r"\1|\2", text)
    return re.sub(r" (?=history:|hand\d:|p\d tile:)", "\n", re.sub(r" pip:[\w.]+", "", tiles))


_LAYOUTS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("antichess", "chess", "crazyhouse", "dark_chess", "kriegspiel"), _chess),
    **dict.fromkeys(("gomoku", "mnk", "xiangqi"), _numbered_grid),
    **dict.fromkeys(("amazons", "breakthrough", "catch", "clobber", "cliff_walking", "connect_four"), _spaced),
    **dict.fromkeys(("latent_ttt", "lines_of_action", "markov_soccer", "pathfinding", "phantom_ttt"), _spaced),
    **dict.fromkeys(("python_tic_tac_toe", "tic_tac_toe"), _spaced),
    **dict.fromkeys(("leduc_poker", "repeated_poker", "universal_poker"), _bracketed),
    **dict.fromkeys(("liars_dice", "liars_dice_ir"), _liars_dice),
    **dict.fromkeys(("python_block_dominoes", "python_team_dominoes"), _dominoes),
    "hive": _hive,
    "rbc": _reconnaissance,
    "repeated_leduc_poker": _leduc,
    "shogi": _shogi,
    "skat": _skat,
}
