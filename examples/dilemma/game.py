"""The iterated prisoner's dilemma, with the payoffs of Axelrod's tournaments."""

from arena.game import Outcome, SimultaneousGame
from arena.game.drawing import Canvas

PAYOFF = {"CC": 3, "CD": 0, "DC": 5, "DD": 1}  # for one's own move, and then the other's
LOOKS = {"C": ("cooperate", "green"), "D": ("defect", "red")}
ROUNDS_SHOWN = 10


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

    def drawing(self, seat):
        canvas, played = Canvas(600, 520), len(self.moves[0])
        canvas.text(300, 36, f"After {played} of {self.options['rounds']} rounds")
        for each, plate_y, row_y in ((0, 100, 170), (1, 300, 230)):
            canvas.plate(300, plate_y, each, f"{self.scores[each]} points")
            for place, move in enumerate(self.moves[each][-ROUNDS_SHOWN:]):
                canvas.piece(48 + 56 * place, row_y, "stone", LOOKS[move][1], 54)
                canvas.text(48 + 56 * place, row_y, move, 26, "black" if move == "C" else "white")
        for x, (move, (name, colour)) in zip((160, 440), LOOKS.items(), strict=True):
            canvas.box(x, 430, 256, 130, "#0006", radius=14)
            canvas.piece(x - 82, 402, "stone", colour, 40)
            canvas.text(x + 16, 402, name.capitalize(), 28)
            canvas.text(x, 444, f"{PAYOFF[move + 'C']} if the other cooperates", 18)
            canvas.text(x, 472, f"{PAYOFF[move + 'D']} if the other defects", 18)
            canvas.spot(move, x, 430, 256, 130)
        return canvas.svg()

    def commentary(self, seat):
        last = [moves[-1] for moves in self.moves]
        gains = [PAYOFF[last[each] + last[1 - each]] for each in (0, 1)]
        return "\n".join(f"Seat {each} {LOOKS[last[each]][0]}s, and gets {gains[each]}." for each in (0, 1))

    def taps(self, seat, play):
        return [play["move"]]
