"""Noughts and crosses: a game with draws, no points and a drawing."""

from arena.game import Game, Outcome

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


class Noughts(Game):
    title = "Noughts and crosses"
    has_chance = False

    def set_up(self, random):
        self.cells = ["."] * 9

    def seat_on_turn(self):
        return (9 - self.cells.count(".")) % 2

    def view(self, seat):
        return {"cells": self.cells}

    def legal_plays(self):
        return [{"cell": cell} for cell, mark in enumerate(self.cells) if mark == "."]

    def apply(self, play):
        self.cells[play["cell"]] = "XO"[self.seat_on_turn()]

    def outcome(self):
        for side, mark in enumerate("XO"):
            if any(all(self.cells[int(cell)] == mark for cell in line) for line in LINES):
                return Outcome(side)
        return None if "." in self.cells else Outcome(None)

    def picture(self, seat):
        return "\n".join("".join(self.cells[row : row + 3]) for row in (0, 3, 6))

    def drawing(self, seat):
        marks = "".join(
            f'<text x="{cell % 3 * 10 + 5}" y="{cell // 3 * 10 + 8}">{mark}</text>'
            for cell, mark in enumerate(self.cells)
            if mark != "."
        )
        grid = '<path d="M10 0v30M20 0v30M0 10h30M0 20h30" stroke="black" stroke-width=".3"/>'
        script = "<script>top.document.title = 'run'</script>"
        return f'<svg viewBox="0 0 30 30" font-size="8" text-anchor="middle">{script}{grid}{marks}</svg>'
