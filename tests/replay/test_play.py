import re

from scripts import script, write

TABLE = ("play", "--partner", "greedy", "--against", "random", "--seed", 3)


def test_a_person_plays_a_match_and_a_typo_asks_again(command):
    shown = command(*TABLE, "--target", 1, input=b"x\x1b\n0\n99\n\n\xff\n" + b"1\n" * 40).stdout
    assert shown.count("is none of these plays") == 5
    assert "\x1b" not in shown
    assert len(re.findall(r"  You (?:lay|play) ", shown)) == 10 * shown.count("Dealer:")
    them, us = re.findall(r"match, to 1 +(\d+) +(\d+)", shown)[-1]
    assert shown.endswith(f"You {'win' if int(us) > int(them) else 'lose'}, {us}-{them}.\n")
    assert re.search(r"cards +[01]  \(\d+ of 40\)", shown)


def test_a_card_can_be_typed_and_the_person_can_leave(command):
    rank, suit = re.search(r" 3\) (\d+) (\w+)", command(*TABLE, input="q\n").stdout).groups()
    shown = command(*TABLE, input=f"{rank}{suit[0].upper()}\n").stdout
    assert re.search(rf"You (lay|play) {rank} {suit}", shown)
    assert shown.endswith("You left the table.\n")


def test_a_bots_fault_ends_the_match_in_its_name(command):
    shown = command("play", "--partner", write("mine.py", script("1 / 0")), "--against", "random", input="1\n").stdout
    assert "mine (seat 1) forfeits (crash)" in shown
    assert shown.endswith("You lose, 0-0.\n")
