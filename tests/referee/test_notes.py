"""A reply's note is kept within its limits, never costs a match, and goes nowhere that the bot's log does not."""

import json
import re
from textwrap import dedent

import pytest
from tables import scopa

from arena.game.finding import find_game
from arena.game.records import Place
from arena.referee.journal import MAX_NOTES_IN_A_MATCH, Journal, unpack_notes
from arena.referee.limits import Limits
from arena.referee.notes import MAX_FIELDS, MAX_NOTE, split_note
from arena.referee.usage import Usage
from arena.results import Results
from arena.results.verify import problems
from tournaments import named, run

SDK_BOT = """
import sys
from arena.sdk import Bot, note, run

class Talker(Bot):
    def play(self, view):
        print("thinking of", view.seat, view.deal, view.play)
        print("and no end of line", end="")
        if view.play % 8 < 4:
            note(f"canary {view.deal} {view.play}", eval=view.play / 2, chosen=view.legal[0], worst=float("-inf"))
        if view.play in (37, 38):
            note(essay="é" * 100_000)
        return view.legal[0]

    def deal_end(self, points, score):
        note(stray=1)

print("loading")
run(Talker)
"""
PLAIN_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready": true}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps(%s), flush=True)
"""
GAME = """
from arena.game import Game, Outcome

class Echo(Game):
    name = "echo"
    sides = (0, 1)
    def set_up(self, random): self.said = []
    def seat_on_turn(self): return len(self.said) %% 2
    def legal_plays(self): return [{%r: 60}, {%r: 62}]
    def apply(self, play): self.said.append(play)
    def view(self, seat): return {"said": self.said}
    def outcome(self): return Outcome(winner=0) if len(self.said) == 4 else None
"""


def script(folder, name, text):
    (folder / name).write_text(dedent(text))
    return folder / name


@pytest.fixture(scope="module")
def talked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    bots = [named("talker", script(folder, "talker.py", SDK_BOT)), named("quiet")]
    exported = run(folder / "out", bots, game=scopa(target=21, napula=False))
    return folder / "out", exported


def test_each_note_is_stored_at_its_own_play(talked):
    with Results(talked[0]) as results:
        notes, plays = results.notes(), results.plays()
    own = plays[(plays.bot == "talker") & (plays.play % 8 < 4)]
    texts, evals = notes[notes.field == "text"], notes[notes.field == "eval"]
    where = ["match", "deal", "play", "seat", "bot"]
    assert texts[where].values.tolist() == own[where].values.tolist()
    assert own.deal.max() > 1
    assert list(texts.text) == [f"canary {row.deal} {row.play}" for row in own.itertuples()]
    assert list(evals.number) == list(own.play / 2)
    assert [text.split()[0] for text in notes[notes.field == "chosen"].text] == list(own.card)
    assert set(notes[notes.field == "worst"].text) == {"-inf"}
    assert set(notes.field) == {"text", "eval", "chosen", "worst", "essay"}


def test_a_long_note_is_cut_and_costs_no_match(talked):
    with Results(talked[0]) as results:
        notes = results.notes()
        assert results.faults().empty
    assert set(notes[notes.field == "essay"].text) == {"é" * MAX_NOTE + "…"}


def test_notes_are_in_no_export_and_no_anonymous_table(talked):
    folder, exported = talked
    assert "canary" not in json.dumps(exported)
    with Results(folder, anonymous=True) as results:
        assert results.notes().empty


def test_every_line_of_a_log_says_where_it_was_written(talked):
    lines = (talked[0] / "logs" / "talker.log").read_text().splitlines()
    labelled = [re.fullmatch(r"\[1([ab]), seat (\d), (?:start|deal (\d+), play (\d+))\] (.*)", line) for line in lines]
    thoughts = [found for found in labelled if found[5].startswith("thinking")]
    assert {found[5] for found in labelled if not found[3]} == {"loading"}
    assert {found[5] for found in labelled if found[3] and found not in thoughts} == {"and no end of line"}
    assert all(found[5].split()[2:] == [found[2], found[3], found[4]] for found in thoughts)
    assert {(found[1], found[2]) for found in thoughts} == {("a", "1"), ("a", "3"), ("b", "0"), ("b", "2")}


def test_a_line_that_comes_in_pieces_has_one_label():
    usage = Usage(1000)
    for chunk, label in [(b"on", b"A "), (b"e\ntwo\nth", b"A "), (b"\n", b"B "), (b"x\n", b"B ")]:
        usage.add_to_log(chunk, label)
    assert str(usage.log) == "A one\nA two\nA th\nB \nB x\n"


def test_a_fault_s_public_message_does_not_quote_the_note(tmp_path):
    game = find_game(str(script(tmp_path, "echo.py", GAME % ("pitch", "pitch"))))
    wrong = script(tmp_path, "wrong.py", PLAIN_BOT % '{"note": "canary", "pitch": 1}')
    exported = run(tmp_path / "out", [named("wrong", wrong), named("quiet")], game=game, opening=0)
    assert [match["fault"]["kind"] for match in exported] == ["illegal", "illegal"]
    assert "canary" not in json.dumps(exported)
    with Results(tmp_path / "out") as results:
        assert results.notes()[["play", "text"]].values.tolist() == [[2, "canary"], [1, "canary"]]


def test_a_game_that_checks_whole_replies_never_sees_a_note(tmp_path):
    rules = GAME % ("pitch", "pitch") + "    def check_play(self, seat, reply): return reply\n"
    game = find_game(str(script(tmp_path, "echo.py", rules)))
    talker = script(tmp_path, "talker.py", PLAIN_BOT % '{"note": {"why": "canary"}, "pitch": 1}')
    exported = run(tmp_path / "out", [named("talker", talker), named("quiet")], game=game, opening=0)
    assert [made["play"] for made in exported[0]["plays"]] == [{"pitch": 60}, {"pitch": 1}] * 2
    with Results(tmp_path / "out") as results:
        assert list(results.notes().text) == ["canary"] * 4
        assert list(problems(results.database, game, lambda *_: None)) == []


def test_a_game_may_have_a_field_called_note(tmp_path):
    game = find_game(str(script(tmp_path, "echo.py", GAME % ("note", "note"))))
    singer = script(tmp_path, "singer.py", PLAIN_BOT % 'message["legal"][1]')
    exported = run(tmp_path / "out", [named("singer", singer), named("quiet")], game=game, opening=0)
    assert [made["play"] for made in exported[0]["plays"]] == [{"note": 60}, {"note": 62}] * 2
    with Results(tmp_path / "out") as results:
        assert results.notes().empty


def test_a_bot_past_notes_kept_plays_on_and_leaves_the_others_their_room(tmp_path):
    noisy = script(
        tmp_path, "noisy.py", "import os" + PLAIN_BOT % 'message["legal"][0] | {"note": os.urandom(99).hex()}'
    )
    brief = script(tmp_path, "brief.py", PLAIN_BOT % 'message["legal"][0] | {"note": 1}')
    bots, limits = [named("noisy", noisy), named("brief", brief)], Limits(notes_kept=6000)
    for matches in (4, 6):  # going on with a tournament gives no new room
        run(tmp_path / "out", bots, limits=limits, matches=matches)
    with Results(tmp_path / "out") as results:
        assert results.faults().empty
        assert results.notes().groupby("bot").match.nunique().to_dict() == {"brief": 6, "noisy": 2}


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ('"why"', {"text": "why"}),
        ("3.5", {"value": 3.5}),
        ("null", {}),
        ('{"a": NaN, "b": 1e999, "c": true, "d": null, "e": 0}', {"a": "nan", "b": "inf", "c": "true", "e": 0}),
        ('{"line": ["é", {"x": 1}]}', {"line": '["é", {"x": 1}]'}),
        ("[1, 2]", {"text": "[1, 2]"}),
        ('{"\\u001b[2J": "\\u001b[31m\\ud800\tx"}', {"\\x1b[2J": "\\x1b[31m\\ud800\tx"}),
        (f'{{"big": {2**70}}}', {"big": str(2**70)}),
    ],
)
def test_a_note_of_any_shape_leaves_the_play_as_it_was(sent, kept):
    line, note = split_note(f'{{"card": "7d", "note": {sent}, "take": []}}\n'.encode(), b"")
    assert (json.loads(line), note) == ({"card": "7d", "take": []}, kept)
    journal = Journal("1a", lambda: Place(None, 1))
    journal.add_note(0, note)
    assert unpack_notes(journal.packed_notes()[0]) == [((None, 1), kept)]


@pytest.mark.parametrize("line", [b'"note"\n', b'{"a": {"note": 1}}\n', b'{"note": 1\n', b'{"note":' + b"[" * 50_000])
def test_a_line_without_a_note_is_left_to_the_game(line):
    assert split_note(line, b"") == (line, {})


def test_the_limits_hold_over_all_fields_and_all_plays():
    _, note = split_note(json.dumps({"note": {f"{n}{'k' * 99}": "\0" * 300 for n in range(100)}}).encode(), b"")
    assert len(note) == MAX_FIELDS
    assert sum(len(text.rstrip("…")) for text in note.values()) == MAX_NOTE
    journal = Journal("1a", lambda: Place(None, 1))
    for _ in range(1000):
        journal.add_note(0, note)
    journal.add_note(1, note)
    full, other = (unpack_notes(packed) for packed in journal.packed_notes().values())
    assert (
        0.9 < len(json.dumps(full[:-1], ensure_ascii=False, separators=",:").encode()) / MAX_NOTES_IN_A_MATCH <= 1.001
    )
    assert (list(full[-1][1]), len(other)) == (["text"], 1)
