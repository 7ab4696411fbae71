import re

import pytest
from scripts import script, write

from arena.adapters.scopa.check_positions import (
    ACE_ON_EMPTY,
    ACE_ON_FULL,
    LAST_CARD,
    NO_CAPTURE,
    POSITIONS_TO_CHECK,
    SEVERAL,
    SINGLE_OR_SUM,
    positions_met,
)
from arena.scopa import PRESETS, CardSet, Rules


@pytest.mark.parametrize(
    ("hand", "table", "cases"),
    [
        ("1d 1c 5s", "", {ACE_ON_EMPTY: 2}),
        ("1d", "2c 3c 9s", {ACE_ON_FULL: 1}),
        ("7d 8d", "2c 3c 4s 5s", {SEVERAL: 1}),
        ("7d", "3c 4s 7s", {SINGLE_OR_SUM: 1}),
        ("7d", "3c 7s", {}),
        ("2d", "3c 7s", {NO_CAPTURE: 1}),
    ],
)
def test_awkward_positions_are_recognised(hand, table, cases):
    assert positions_met(CardSet(hand).bits, CardSet(table).bits, Rules()) == cases


@pytest.mark.parametrize("rules", ["scopa-dassi", "scopone"])
def test_a_sound_bot_passes_after_meeting_every_awkward_position(command, rules):
    shown = command("check", "greedy", "--rules", rules, "--move-time", "2s").stdout
    assert "greedy passes the check" in shown
    assert "It repeats itself" in shown
    assert re.search(r"slowest move +[\d.]+ [µm]s +2 s", shown)
    assert re.search(r"memory +[\d.]+ MB +512 MB", shown)
    for case in POSITIONS_TO_CHECK[not PRESETS[rules].ace_sweeps :]:
        assert re.search(rf"{case} +[1-9]", shown)


@pytest.mark.parametrize(
    ("bug", "kind", "clue"),
    [
        ('if not view["table"] and view["hand"][0][:-1] == "1": 1 / 0', "crash", "Table     empty"),
        ('if sum(view["hand_sizes"]) == 1: 1 / 0', "crash", "play 40"),
        ('if view["deal"] == 2: 1 / 0', "crash", "ZeroDivisionError"),
        ('reply = {"card": legal[-1]["card"]}', "illegal", "but must choose"),
        ('reply["take"] = []', "illegal", 'Reply     {"card": '),
        ('print("\\x1b[2Jthinking")', "protocol", "\\x1b[2Jthinking"),
        ("while True: pass", "timeout", "move_time limit of 200 ms"),
    ],
)
def test_a_failure_shows_the_position_and_how_to_mend_it(command, bug, kind, clue):
    shown = command("check", write("mine.py", script(bug)), "--move-time", "200ms", status=1).stdout
    assert f"mine fails the check ({kind})" in shown
    assert all(part in shown for part in (clue, "Hand ", "Legal ", "To mend it:"))
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    "on_turn",
    [
        "import random; reply = random.choice(legal)",
        "turns = vars().get('turns', 0) + 1; reply = legal[turns % 7 > 3 and -1]",
    ],
    ids=["unseeded", "state that outlives a match"],
)
def test_a_bot_that_does_not_repeat_itself_passes_with_a_note(command, on_turn):
    assert "does not repeat itself" in command("check", write("mine.py", script(on_turn))).stdout


def test_a_slow_bot_gets_only_the_short_matches(command):
    thinks = "import time; end = time.process_time() + 0.025\nwhile time.process_time() < end: pass"
    shown = command("check", write("mine.py", script(thinks))).stdout
    assert "15 moves in 2 matches" in shown
    assert all(re.search(rf"{case} +[1-9]", shown) for case in (ACE_ON_EMPTY, SEVERAL, LAST_CARD))


def test_a_bot_is_checked_in_the_sandbox_unless_trusted(command, tmp_path):
    bot = write("mine.py", script(f"open({str(tmp_path / 'note')!r}, 'w').close()"))
    assert "The sandbox forbids" in command("check", bot, status=1).stdout
    assert not (tmp_path / "note").exists()
    command("check", bot, "--trust-bots")
    assert (tmp_path / "note").exists()


def test_a_missing_bot_is_bad_input(command):
    assert "there is no bot at nope.py" in command("check", "nope.py", status=2).stderr
