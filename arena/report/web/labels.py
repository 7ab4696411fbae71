"""The report's plain words for meetings and figures."""

DECISIONS = {
    None: "not finished",
    "bye": "bye",
    "walkover": "walkover",
    "wins": "",
    "points": "won on points",
    "seeding": "won on seeding",
    "draw": "drawn",
}


def signed(number: float | None) -> str:
    return "\N{EN DASH}" if number is None else f"{number:+z.2f}".replace("-", "\N{MINUS SIGN}")


def number(value: float) -> str:
    return f"{value:z.10g}".replace("-", "\N{MINUS SIGN}") if value % 1 in (0, 0.5) else signed(value).lstrip("+")
