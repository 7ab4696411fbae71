"""Light cycles: two to four riders move at once and leave walls behind them. The last one riding wins."""

from art import COLOURS, as_svg, as_text

from arena.game import Outcome, SimultaneousGame

STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


class Cycles(SimultaneousGame):
    title = "Light cycles"
    seat_names = [colour.capitalize() for colour in COLOURS]
    options = {"players": 4, "size": 16}
    presets = {"duel": {"players": 2}}

    @property
    def sides(self):
        if not 2 <= self.options["players"] <= 4 or not 6 <= self.options["size"] <= 60:
            raise ValueError("light cycles is for 2 to 4 players, on a board with a size of 6 to 60")
        return tuple(range(self.options["players"]))

    def set_up(self, random):
        size = self.options["size"]
        x, y = random.randrange(1, size // 2 - 1), random.randrange(1, size // 2 - 1)
        far_x, far_y = size - 1 - x, size - 1 - y
        starts = [(x, y), (far_x, far_y), (far_y, x), (y, far_x)]  # the same place in each quarter of the board
        self.trails = [[start] for start in starts[: len(self.sides)]]
        self.crashed = {}  # the turn in which each seat crashed
        self.turn = 0

    def seats_on_turn(self):
        return [seat for seat in self.sides if seat not in self.crashed]

    def view(self, seat):
        heads = [None if each in self.crashed else trail[-1] for each, trail in enumerate(self.trails)]
        return {"seat": seat, "heads": heads, "board": self.board()}

    def legal_plays(self, seat):
        return [{"move": move} for move in STEPS]

    def apply(self, plays):
        self.turn, self.last_plays = self.turn + 1, plays
        size, walls = self.options["size"], {cell for trail in self.trails for cell in trail}
        targets = {}
        for seat, play in plays.items():
            (x, y), (dx, dy) = self.trails[seat][-1], STEPS[play["move"]]
            targets[seat] = (x + dx, y + dy)
        for seat, (x, y) in targets.items():
            is_free = 0 <= x < size and 0 <= y < size and (x, y) not in walls
            if is_free and list(targets.values()).count((x, y)) == 1:
                self.trails[seat].append((x, y))
            else:
                self.crashed[seat] = self.turn

    def eliminate(self, seat):
        self.crashed.setdefault(seat, self.turn)

    def outcome(self):
        if len(self.seats_on_turn()) > 1:
            return None
        lasted = [self.crashed.get(seat, self.turn + 1) for seat in self.sides]
        return Outcome(places=[1 + sum(other > own for other in lasted) for own in lasted])

    def picture(self, seat):
        return as_text(self.board(), self.trails, self.crashed)

    def drawing(self, seat):
        return as_svg(self.options["size"], self.trails, self.crashed)

    def commentary(self, seat):
        return "\n".join(
            f"Seat {each} goes {play['move']}{', and crashes' if each in self.crashed else ''}."
            for each, play in self.last_plays.items()
        )

    def taps(self, seat, play):
        return [play["move"]]

    def board(self):
        size = self.options["size"]
        owners = {cell: str(seat) for seat, trail in enumerate(self.trails) for cell in trail}
        return ["".join(owners.get((x, y), ".") for x in range(size)) for y in range(size)]
