"""The board, for people."""

COLOURS = ("#56b4e9", "#e69f00", "#3ecf9a", "#e58fc0")


def as_text(board, trails, crashed):
    rows = [list(row) for row in board]
    for seat, trail in enumerate(trails):
        x, y = trail[-1]
        rows[y][x] = "x" if seat in crashed else "@"
    return "\n".join(" ".join(row) for row in rows)


def as_svg(size, trails, crashed):
    shapes = [f'<rect x="-0.5" y="-0.5" width="{size}" height="{size}" fill="#10151f"/>']
    for seat, trail in enumerate(trails):
        colour, (x, y) = COLOURS[seat], trail[-1]
        points = " ".join(f"{x},{y}" for x, y in trail)
        shapes.append(
            f'<g opacity="{0.45 if seat in crashed else 1}">'
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="0.5" stroke-linecap="square"/>'
            f'<circle cx="{x}" cy="{y}" r="0.48" fill="{colour}"/>'
            f'<text x="{x}" y="{y + 0.25}" font-size="0.7" font-family="sans-serif" text-anchor="middle">{seat}</text>'
            "</g>"
        )
    frame = f'width="480" height="480" viewBox="-0.5 -0.5 {size} {size}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(shapes)}</svg>'
