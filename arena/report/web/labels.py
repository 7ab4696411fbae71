"""The report's plain words for rules and formats."""

from arena.scopa import PRESETS, Rules

FORMATS = {"round-robin": "Round robin", "gauntlet": "Gauntlet", "swiss": "Swiss", "knockout": "Knockout"}
DECISIONS = {
    None: "not finished",
    "bye": "bye",
    "walkover": "walkover",
    "wins": "",
    "points": "won on points",
    "seeding": "won on seeding",
    "draw": "drawn",
}
_GAMES = {"scopa-dassi": "Scopa d'Assi"}


def describe_rules(rules: Rules) -> str:
    """The game, its target, and each option that differs from its preset."""
    preset = PRESETS.get(rules.name, Rules())._replace(name=rules.name, target=rules.target)
    changes = [
        f"{key}: {str(value).lower()}" for key, value in rules._asdict().items() if value != getattr(preset, key)
    ]
    game = _GAMES.get(rules.name, rules.name.replace("-", " ").capitalize())
    return f"{game} to {rules.target}" + (f" ({', '.join(changes)})" if changes else "")


def signed(number: float | None) -> str:
    return "\N{EN DASH}" if number is None else f"{number:+z.2f}".replace("-", "\N{MINUS SIGN}")
