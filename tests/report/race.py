"""Any number of runners move at once, three times. Each sees only its own distance."""

from arena.game import Outcome, SimultaneousGame


class Race(SimultaneousGame):
    options = {"runners": 4, "by_score": False}  # noqa: RUF012
    plays_are_public = False

    @property
    def sides(self):
        return tuple(range(self.options["runners"]))

    @property
    def ranked_by(self):
        return "score" if self.options["by_score"] else None

    def set_up(self, random):
        self.random, self.steps, self.distances = random, 0, [0] * len(self.sides)

    def seats_on_turn(self):
        return self.sides

    def view(self, seat):
        return {"distance": self.distances[seat]}

    def legal_plays(self, seat):
        return [{"pace": pace} for pace in range(4)]

    def apply(self, plays):
        self.steps += 1
        for seat, play in plays.items():
            self.distances[seat] += (2 * play["pace"] + self.random.randrange(12)) / 64

    def outcome(self):
        return Outcome.by_score(*self.distances) if self.steps == 3 else None

    def picture(self, seat):
        return str(self.distances) if seat is None else f"Seat {seat} is at {self.distances[seat]}"
