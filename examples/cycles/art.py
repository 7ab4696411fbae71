"""The board, for people."""

from arena.game.drawing import Grid

COLOURS = ("blue", "orange", "green", "pink")
ARROWS = {"left": 180, "up": 270, "down": 90, "right": 0}


def as_text(board, trails, crashed):
    rows = [list(row) for row in board]
    for seat, trail in enumerate(trails):
        x, y = trail[-1]
        rows[y][x] = "x" if seat in crashed else "@"
    return "\n".join(" ".join(row) for row in rows)


def as_svg(size, trails, crashed):
    unit = size * 100 / 16  # the part under the board keeps its proportions on a board of any size
    board = Grid(size, size, colour="#141c2b", footer=4.6 * unit)
    for seat, trail in enumerate(trails):
        board.line(trail, COLOURS[seat], 44)
        board.put(trail[-1], "disc", COLOURS[seat])
        if seat in crashed:
            board.put(trail[-1], "cross", "white")
        x, y = board.width / 2 + (seat - (len(trails) - 1) / 2) * 4.15 * unit, board.height - 3.8 * unit
        board.plate(x, y, seat, "crashed" if seat in crashed else "riding", width=4 * unit)
        board.box(x, y + 0.75 * unit, 3.6 * unit, 0.25 * unit, COLOURS[seat], radius=0.1 * unit)
    for place, (move, angle) in enumerate(ARROWS.items()):
        x, y = board.width / 2 + (place - 1.5) * 3 * unit, board.height - 1.45 * unit
        board.box(x, y, 2.7 * unit, 2.2 * unit, "#0006", radius=0.3 * unit)
        turned = f"translate({x:g} {y:g}) rotate({angle}) scale({unit / 100:g})"
        board.add(f'<path d="M-35-50 45 0-35 50Z" fill="#f3e6c8" transform="{turned}"/>')
        board.spot(move, x, y, 2.7 * unit, 2.2 * unit)
    return board.svg()
