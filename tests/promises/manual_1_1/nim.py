from arena.game import Game, Outcome


class Nim(Game):
    has_chance = False
    options = {"sticks": 30}

    def set_up(self, random):
        self.sticks = self.options["sticks"]
        self.mover = 0

    def seat_on_turn(self):
        return self.mover

    def view(self, seat):
        return {"sticks": self.sticks}

    def legal_plays(self):
        return [{"take": take} for take in (1, 2, 3) if take <= self.sticks]

    def apply(self, play):
        self.sticks -= play["take"]
        self.mover = 1 - self.mover

    def outcome(self):
        return None if self.sticks else Outcome(winner=1 - self.mover)

    def picture(self, seat):
        return f"{'|' * self.sticks} ({self.sticks})"
