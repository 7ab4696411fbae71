"""The iterated prisoner's dilemma, with the payoffs of Axelrod's tournaments."""

from arena.game import Outcome, SimultaneousGame

PAYOFF = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}  # for one's own move, and then the other's


class Dilemma(SimultaneousGame):
    title = "Prisoner's dilemma"
    has_chance = False
    ranked_by = "score"  # always defecting never loses a match, and earns little
    min_score = 0
    options = {"rounds": 200}

    def set_up(self, random):
        self.moves = ["", ""]
        self.scores = [0, 0]

    def seats_on_turn(self):
        return [0, 1]

    def view(self, seat):
        return {"mine": self.moves[seat], "theirs": self.moves[1 - seat]}

    def legal_plays(self, seat):
        # The first stands in for a bot that has forfeited, so its rival loses nothing by that.
        return [{"move": "C", "name": "cooperate"}, {"move": "D", "name": "defect"}]

    def apply(self, plays):
        for seat in (0, 1):
            self.moves[seat] += plays[seat]["move"]
            self.scores[seat] += PAYOFF[plays[seat]["move"] + plays[1 - seat]["move"]]

    def outcome(self):
        return Outcome.by_score(*self.scores) if len(self.moves[0]) >= self.options["rounds"] else None

    def picture(self, seat):
        rows = [f"Seat {each}: {self.scores[each]:4}  {self.moves[each][-50:]}" for each in (0, 1)]
        return "\n".join([f"After {len(self.moves[0])} of {self.options['rounds']} rounds", *rows])
