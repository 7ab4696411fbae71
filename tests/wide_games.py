"""Games that are not of two sides who take turns, and bots for them."""

RACE = """
from arena.game import IllegalPlay, Outcome, SimultaneousGame

class Race(SimultaneousGame):
    options = {"players": 4}

    @property
    def sides(self):
        return tuple(range(self.options["players"]))

    def set_up(self, random):
        self.random, self.gone, self.round = random, [0] * len(self.sides), 0

    def seats_on_turn(self):
        return self.sides

    def view(self, seat):
        return {"gone": self.gone, "round": self.round}

    def legal_plays(self, seat):
        return [{"pace": pace} for pace in (0, 1, 2)]

    def check_play(self, seat, reply):
        if not 0 <= reply["pace"] <= 9:  # a pace that is no number raises a TypeError
            raise IllegalPlay("a pace is from 0 to 9")
        return {"pace": reply["pace"]}

    def apply(self, plays):
        self.round += 1
        for seat, play in plays.items():
            self.gone[seat] += play["pace"] + self.random.randrange(4)

    def outcome(self):
        return Outcome.by_score(*self.gone) if self.round == 3 else None

    def picture(self, seat):
        return "\\n".join(f"{each} {'=' * gone}>" for each, gone in enumerate(self.gone))
"""

DILEMMA = """
from arena.game import Outcome, SimultaneousGame

PAYOFFS = {(True, True): 3, (True, False): 0, (False, True): 5, (False, False): 1}

class Dilemma(SimultaneousGame):
    has_chance = False
    ranked_by = "score"

    def set_up(self, random):
        self.rounds = []

    def seats_on_turn(self):
        return [0, 1]

    def view(self, seat):
        return {"theirs": [plays[1 - seat] for plays in self.rounds]}

    def legal_plays(self, seat):
        return [{"helps": True}, {"helps": False}]

    def apply(self, plays):
        self.rounds.append((plays[0]["helps"], plays[1]["helps"]))

    def outcome(self):
        if len(self.rounds) < 4:
            return None
        return Outcome.by_score(*(sum(PAYOFFS[plays[::way]] for plays in self.rounds) for way in (1, -1)))

    def picture(self, seat):
        return "\\n".join(" ".join("C" if plays[each] else "D" for plays in self.rounds) for each in (0, 1))
"""

_BOT = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}', flush=True)
    elif message["type"] == "match_start":
        seat, seed = message["seat"], message["seed"]
    elif message["type"] == "turn":
        view = message["view"]
        print(json.dumps(%s), flush=True)
"""


def racer(pace):
    """`pace` is an expression, which may use `view`, `seat` and `seed`."""
    return _BOT % f'{{"pace": {pace}}}'


def prisoner(helps):
    return _BOT % f'{{"helps": {helps}}}'
