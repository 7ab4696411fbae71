from arena.game import Game, Outcome


class Auction(Game):
    has_chance = False
    stakes_vary = True
    max_lead = 12

    def set_up(self, random):
        self.bids = []

    def seat_on_turn(self):
        return len(self.bids) % 2

    def view(self, seat):
        return {"bids": self.bids}

    def legal_plays(self):
        return [{"bid": bid} for bid in range(3)]

    def apply(self, play):
        self.bids.append(play["bid"])

    def outcome(self):
        lead = (sum(self.bids[::2]) - sum(self.bids[1::2])) / 3
        return Outcome.by_score(lead, -lead) if len(self.bids) == 12 else None

    def picture(self, seat):
        return str(self.bids)
