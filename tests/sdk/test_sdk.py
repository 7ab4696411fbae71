import json
import os
import pty
import random
import subprocess
import sys
from itertools import combinations

import pytest
from games import ORDINARY, any_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scopa import Match
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch
from arena.sdk import DECK, Bot, CardSet, Play, Rules, play_match, position
from arena.sdk.session import Session
from arena.sdk.turns import read_view

FIELDS = (
    "seat hand_sizes score scope dealer position deal play last_capture time_ms bank_ms team legal hand table captured "
    "stats history cards_remaining in_play outside unseen rules stock"
)
START = '{"type":"hello","rules":{}}\n{"type":"match_start","seat":0,"seed":1}\n'
TURN = json.dumps(position(table="3c 4s", hand="7d 9b").message, separators=(",", ":")) + "\n"


def _serve(player, rules, seed=0, respell=lambda line: line, opening=0):
    """Play a match with a session in each seat. Yields the state before each turn."""
    match, chance = Match(rules, layouts(b"%d" % seed, rules)), random.Random(seed)
    for _ in range(opening):
        match.state.play(chance.choice(match.state.legal_plays()))
    wire = WireMatch(match, [seed + seat for seat in range(4)])
    sessions = [Session(player) for _ in range(rules.players)]
    assert [session.answer(wire.hello()) for session in sessions] == [b'{"ready":true}\n'] * rules.players
    while (seat := wire.seat) >= 0:
        yield wire.match.state
        lines = wire.turn(1000, 0).decode().splitlines(keepends=True)
        wire.reply([sessions[seat].answer(respell(line).encode()) for line in lines][-1])
    for seat, session in enumerate(sessions):
        assert not any(session.answer(line) for line in wire.notices(seat).splitlines())


@pytest.mark.parametrize(
    "respell",
    [lambda line: line, lambda line: json.dumps(json.loads(line)), lambda line: line[:-2] + ',"new":[{"a":[]}]}\n'],
    ids=["as sent", "with spaces", "with a new field"],
)
@settings(max_examples=8)
@given(any_rules, st.integers(0, 1000), st.sampled_from([0, 1, 7, 13, 35]))
def test_a_bots_view_is_the_games_view_even_after_a_random_opening(respell, rules, seed, opening):
    views = []

    def play(view):
        views.append(view)
        return random.choice(view.legal)

    expected = [state.view() for state in _serve(play, rules._replace(target=11), seed, respell, opening)]
    for view, truth in zip(views, expected, strict=True):
        assert [getattr(view, field) for field in FIELDS.split()] == [getattr(truth, field) for field in FIELDS.split()]


def test_every_card_is_read_and_written_back():
    session = Session(lambda view: view.legal[0])
    session.answer(b'{"type":"match_start","seat":0,"seed":1}\n')
    for card, *take in [*combinations(DECK, 1), *combinations(DECK, 2), list(DECK)]:
        play = {"card": card, "take": take}
        line = json.dumps({"type": "turn", "legal": [play]}, separators=(",", ":")).encode() + b"\n"
        assert json.loads(session.answer(line)) == play


def test_a_class_is_made_anew_seeded_and_told_the_results():
    made = []

    class Keeper(Bot):
        def __init__(self):
            self.events = [self.seat, self.rules.target, self.random.random(), random.random()]
            made.append(self)

        def play(self, view):
            return view.legal[0]

        def deal_end(self, points, score):
            self.events.append(points[0].total)

        def match_end(self, winner, score, reason):
            self.events.append(score[0])

    for seed in (5, 5, 6):
        list(_serve(Keeper, Rules(target=11), seed))
    first, again, other = (sorted(bot.events for bot in made[start : start + 4]) for start in (0, 4, 8))
    assert first == again
    assert first[0][2] != other[0][2]
    for seat, events in enumerate(first):
        assert (events[:2], sum(events[4:-1])) == ([seat, 11], events[-1])


def _run(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60, **options)


def test_printing_cannot_break_the_protocol():
    code = """
import os
from arena.sdk import Play, run
print("loading")
def play(view):
    print("thinking"), os.write(1, b"from C")
    return Play("7d", ["4s", "3c"])
run(play)
"""
    done = _run(code, input=START + '{"type":"news"}\n' + TURN, env=os.environ | {"SCOPA_ARENA_BOT": "1"})
    assert list(map(json.loads, done.stdout.splitlines())) == [{"ready": True}, {"card": "7d", "take": ["3c", "4s"]}]
    assert all(text in done.stderr for text in ("loading", "thinking", "from C"))


def test_a_bot_run_by_hand_says_what_it_waits_for():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\x04")
    done = _run("from arena.sdk import run; run(print)", stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (done.returncode, done.stdout) == (0, "")
    assert "waiting for the referee's messages" in done.stderr


def test_the_sdk_imports_only_the_standard_library():
    code = "import sys; before = set(sys.modules); import arena.sdk; print(*set(sys.modules) - before)"
    packages = {module.partition(".")[0] for module in _run(code).stdout.split() if "cython" not in module}
    assert packages - sys.stdlib_module_names == {"arena"}


def test_mistakes_are_named():
    session = Session(lambda view: view.legal[0].card)
    for line in START.encode().splitlines():
        session.answer(line)
    with pytest.raises(TypeError, match="returned 7d; it must return a Play"):
        session.answer(TURN.encode())
    with pytest.raises(AttributeError, match="no attribute 'tabel'"):
        list(_serve(lambda view: view.tabel, Rules()))
    with pytest.raises(TypeError, match="must be a subclass"):
        play_match(dict, dict)


def test_a_position_is_built_from_text():
    view = position(table="3c 4s", hand="7d 9b", ours="1d 2d", unseen="5c 5s 5b 6d")
    assert view.legal == [Play.of("7d", "3c 4s"), Play.of("9b")]
    assert (view.seat, view.position, view.unseen) == (0, "aletta", CardSet("5c 5s 5b 6d"))
    assert CardSet("1d 2d") <= view.captured[0]
    assert view.outcome(view.legal[0]) == (CardSet("3c 4s 7d"), True, CardSet())
    assert view.outcome(view.legal[1]) == (CardSet(), False, CardSet("3c 4s 9b"))
    last = position(table="3c 4s", hand="7d", unseen="")
    assert (last.play, last.outcome(last.legal[0]).scopa) == (40, False)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"hand": "7d", "table": "7d"}, "7d is in two places"),
        ({"hand": "7x"}, "not a card"),
        ({"hand": ""}, "a hand holds 1 to 10"),
        ({"hand": "7d", "unseen": "1d 2d 3d 4d"}, "must hold 0 to 3"),
        ({"hand": "7d", "rules": "poker"}, "unknown rules"),
        ({"hand": "7d 8d 9d 10d", "rules": "scopa"}, "a hand holds 1 to 3"),
        ({"hand": "7d", "unseen": "1d 2d", "rules": "scopa"}, "must hold 0 to 1 cards, not 2, beside a stock of 0"),
        ({"hand": "7d", "rules": Rules(hand_size=3)}, "does not use up the deck evenly"),
    ],
)
def test_an_impossible_position_is_refused(fields, problem):
    with pytest.raises(ValueError, match=problem):
        position(**fields)


def test_functions_play_each_other_on_the_same_deals_for_a_seed():
    def first(view):
        return view.legal[0]

    def any_play(view):
        return random.choice(view.legal)

    match, again, mirrored = (play_match(*pair, seed=3) for pair in [(first, any_play)] * 2 + [(any_play, first)])
    assert match.deals == again.deals != mirrored.deals
    assert match.deals[0].layout == mirrored.deals[0].layout
    assert match.score[match.winner] >= 31


@pytest.mark.parametrize(
    ("name", "fields", "sizes", "stock", "place"),
    [
        ("two", {"hand": "7d 9b 2c"}, [3, 3], 30, "primo"),
        ("two", {"hand": "7d", "ours": "1d 1c 1s 1b 2d 2c 2s 2b"}, [1, 1], 24, "primo"),
        ("two", {"hand": "7d", "unseen": "1d 1c 1s 1b 2d 2c"}, [1, 0], 6, "mazziere"),
        ("two", {"hand": "7d", "unseen": ""}, [1, 0], 0, "mazziere"),
        ("four", {"hand": "7d 9b"}, [2, 2, 2, 2], 24, "primo"),
        ("four", {"hand": "7d", "unseen": "1d"}, [1, 1, 0, 0], 0, "aletta"),
        ("two, whole hands", {"hand": "7d 9b 2c 2d"}, [4, 4], 0, "primo"),
    ],
)
def test_a_position_under_ordinary_rules(name, fields, sizes, stock, place):
    view = position(table="3c 4s", rules=ORDINARY[name], **fields)
    assert (view.seat, view.hand_sizes, view.stock, view.position) == (0, sizes, stock, place)
    assert len(view.unseen) == sum(sizes[1:]) + stock
    assert view.outcome(Play.of("7d", "3c 4s")).scopa == (sum(sizes) + stock > 1)


@pytest.mark.parametrize("rules", ORDINARY.values(), ids=ORDINARY)
def test_play_match_makes_one_bot_for_each_seat(rules):
    seats = []

    class First(Bot):
        def __init__(self):
            seats.append(self.seat)

        def play(self, view):
            assert view.seat == self.seat
            return view.legal[0]

    match = play_match(First, First, rules=rules)
    assert seats == list(range(rules.players))
    assert match.score[match.winner] >= 11
    with pytest.raises(ValueError, match="players must be 2 or 4"):
        play_match(First, First, rules=rules._replace(players=3))


def test_play_match_leaves_the_callers_random_as_it_was():
    before = random.getstate()
    play_match(*[lambda view: random.choice(view.legal)] * 2, rules="scopone")
    with pytest.raises(ZeroDivisionError):
        play_match(*[lambda view: 1 / 0] * 2)
    assert random.getstate() == before


NEWS = [{}, {"points": 2}, {"why": "7d},{"}, {"then": {"legal": [{"card": "1b", "take": []}]}}, {"a": ["3c"]}]


@pytest.mark.parametrize("news", NEWS)
@pytest.mark.parametrize("hand", ["7d", "2c 10b", "7d 10b 1s"])
def test_unknown_fields_change_no_legal_play(hand, news):
    view = position(hand=hand, table="3c 4s 10d")
    turn = view.message
    for changed in (
        turn | news,
        *(turn | {"legal": [play | news if play is one else play for play in turn["legal"]]} for one in turn["legal"]),
        turn | {"legal": [news | play for play in turn["legal"]]},
        turn | {"legal": [{"card": play["card"]} | news | play for play in turn["legal"]]},
    ):
        line = json.dumps(changed, separators=(",", ":")).encode() + b"\n"
        assert read_view(line, view.rules, None).legal == view.legal
