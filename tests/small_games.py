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


RACE = """
from arena.game import IllegalPlay, Outcome, SimultaneousGame

class Race(SimultaneousGame):
    options = {"players": 4, "dice": 6, "first_seat": 0}

    @property
    def sides(self):
        return tuple(range(self.options["players"]))

    def set_up(self, random):
        self.random, self.steps = random, 0
        self.totals = [self.options["first_seat"] * (seat == 0) for seat in self.sides]

    def seats_on_turn(self):
        return list(self.sides)

    def view(self, seat):
        return {"seat": seat, "steps": self.steps, "totals": self.totals}

    def legal_plays(self, seat):
        return [{"run": run} for run in range(3)]

    def apply(self, plays):
        self.steps += 1
        for seat, play in plays.items():
            self.totals[seat] += play["run"] + self.random.randrange(self.options["dice"])

    def outcome(self):
        return Outcome.by_score(*self.totals) if self.steps == 3 else None

    def picture(self, seat):
        return str(self.totals)
"""


def race(folder, *changes, more=""):
    """The file of a race in which everyone moves at once, changed as for `nim`, and with `more` in its class."""
    source = RACE + more
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    (folder / "race.py").write_text(source)
    return folder / "race.py"
