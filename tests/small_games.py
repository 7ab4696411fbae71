"""Games as an author would write them, and the means to break them."""

from pathlib import Path

BRISCOLA = Path(__file__).parents[1] / "examples" / "briscola" / "briscola.py"
CYCLES = BRISCOLA.parents[1] / "cycles"
DILEMMA = BRISCOLA.parents[1] / "dilemma"
THRIFTY = BRISCOLA.with_name("thrifty.py")

NIM = """
from arena.game import Game, Outcome

class Nim(Game):
    has_chance = False
    options = {"sticks": 21, "last_wins": True}
    presets = {"short": {"sticks": 9}}

    def set_up(self, random):
        self.sticks, self.mover = self.options["sticks"], 0

    def seat_on_turn(self):
        return self.mover

    def view(self, seat):
        return {"sticks": self.sticks}

    def legal_plays(self):
        return [{"take": take} for take in (1, 2, 3) if take <= self.sticks]

    def apply(self, play):
        self.sticks -= play["take"]
        self.mover = (self.mover + 1) % len(self.sides)

    def outcome(self):
        return None if self.sticks else Outcome(self.sides[self.mover - self.options["last_wins"]])

    def picture(self, seat):
        return "|" * self.sticks
"""

_BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{{"ready":true}}', flush=True)
    elif message["type"] == "turn":
        view, legal = message["view"], message["legal"]
        print(json.dumps({choice}), flush=True)
"""


def nim(folder, *changes):
    """The file of Nim, with each text in `changes` replaced by the one after it."""
    source = NIM
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    (folder / "nim.py").write_text(source)
    return folder / "nim.py"


def bot(folder, name, choice="legal[0]"):
    (folder / f"{name}.py").write_text(_BOT.format(choice=choice))
    return folder / f"{name}.py"
