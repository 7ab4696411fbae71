"""The kit for drawings, and what ties a drawing to a game."""

import re
from xml.etree import ElementTree

import pytest
from small_games import nim

from arena.game import GameError, check_game
from arena.game.drawing import Canvas, CardTable, Grid
from arena.game.drawing.canvas import PIECES
from arena.game.finding import find_game
from arena.game.frames import show_stored_frames
from arena.game.seated import SeatedSession

PICTURE = "def picture(self, seat):"
DRAWN = f"""def drawing(self, seat):
        from arena.game.drawing import Grid
        return Grid(3, 1).svg()

    def taps(self, seat, play):
        return [[play["take"] - 1, 0]]

    def commentary(self, seat):
        return f"Seat {{1 - self.mover}} leaves {{self.sticks}} for seat 7"

    {PICTURE}"""
DECKS = {
    "french": [rank + suit for rank in "23456789TJQKA" for suit in "SHDC"],
    "italian": [f"{rank}{suit}" for rank in range(1, 11) for suit in "dcsb"],
}


def test_every_piece_and_card_brings_its_shapes_and_no_other_card():
    drawings = {}
    for piece in PIECES:
        drawings[piece] = canvas = Canvas(100, 100)
        canvas.piece(50, 50, piece)
    for deck, cards in DECKS.items():
        for card in cards:
            drawings[deck, card] = table = CardTable(200, 200, deck)
            table.card(100, 100, card)
    texts = [drawing.svg() for drawing in drawings.values()]
    assert len(set(texts)) == len(PIECES) + 92
    for text in texts:
        defined = [node.get("id") for node in ElementTree.fromstring(text).iterfind(".//*[@id]")]
        assert sorted(defined) == sorted(set(re.findall(r'(?:href="|url\()#([\w-]+)', text)))
        assert text.count("<symbol") <= 1


def test_text_and_colours_stay_text():
    canvas, markup = Canvas(100, 100), '"/><script>&\x00'
    canvas.text(0, 0, markup, colour=markup[:-1])
    _, _, text = ElementTree.fromstring(canvas.svg())
    assert (text.text, text.get("fill")) == (markup.replace("\x00", r"\x00"), markup[:-1])


@pytest.mark.parametrize("style", ["squares", "chequered", "lines", "hexagons", "holes"])
@pytest.mark.parametrize("flipped", [False, True])
def test_each_cells_spot_lies_around_it_and_on_no_other(style, flipped):
    board = Grid(4, 3, style, flipped=flipped, row_labels="123")
    spots = {name: spot for name, spot in board.svg().spots.items() if isinstance(name, tuple)}
    assert len(spots) == 12
    for cell in spots:
        x, y = board.centre(cell)
        assert [name for name, at in spots.items() if 0 < x - at.x < at.width and 0 < y - at.y < at.height] == [cell]
        assert 50 < x < board.width - 50 and 50 < y < board.height - 50
    assert (board.centre((0, 0)) > board.centre((3, 2))) == flipped


def test_the_spot_of_a_card_in_a_hand_is_the_part_in_sight():
    table = CardTable(300, 200)
    table.hand(150, 100, DECKS["french"][:9])
    spots = list(table.svg().spots.values())
    assert [spot.x + spot.width for spot in spots] == pytest.approx([*(spot.x for spot in spots[1:]), 280])


@pytest.mark.parametrize(
    ("draw", "hint"),
    [
        (lambda: Grid(3, 3, "checkered"), "chequered"),
        (lambda: Grid(3, 3).put((0, 0), "night"), "knight"),
        (lambda: CardTable(9, 9, "italian").card(0, 0, "QS"), "d c s b"),
    ],
)
def test_a_wrong_name_is_told_with_the_right_ones(draw, hint):
    with pytest.raises(ValueError, match=hint):
        draw()


@pytest.mark.parametrize(
    ("slip", "cause"),
    [(("- 1, 0]]", "- 1, 5]]"), "no spot"), (('[[play["take"] - 1, 0]]', "(0, 0)"), "list of spots")],
)
def test_the_check_finds_a_tap_that_leads_nowhere(tmp_path, slip, cause):
    check_game(str(nim(tmp_path, PICTURE, DRAWN)), matches=1)
    with pytest.raises(GameError, match=cause):
        check_game(str(nim(tmp_path, PICTURE, DRAWN, *slip)), matches=1)


def test_commentary_names_the_seats_and_is_stored_where_a_match_cannot_be_played_again(tmp_path):
    game = find_game(str(nim(tmp_path, PICTURE, DRAWN))).with_rules(is_repeatable=False)
    session, stored = SeatedSession(game.rules, b"", 0), []
    session.play_listed(1)
    assert session.captions[1] == [["", 0, " leaves 19 for seat 7"]]
    show_stored_frames(session._recorder.stored(), lambda at, _: stored.append((at.commentary(1), at.drawing(1))))
    assert stored[1] == ("Seat 0 leaves 19 for seat 7", session.match.drawing(1))
