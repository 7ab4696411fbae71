"""The report's plain words for faults, rules and formats."""

from typing import NamedTuple

from arena.scopa import PRESETS, Rules


class FaultWords(NamedTuple):
    title: str
    summary: str
    """Follows the bot's name."""
    explanation: str


FAULTS = {
    "start": FaultWords(
        "Failures to start",
        "did not start",
        "The program ended, or stayed silent, before it had answered the referee's greeting. "
        "Look for a syntax error, a missing import, or slow work at start-up.",
    ),
    "crash": FaultWords(
        "Crashes",
        "crashed",
        "The program ended in the middle of a match, usually on an exception that nothing caught. "
        "Rare positions are the common cause: an empty table, an ace, the last card.",
    ),
    "timeout": FaultWords(
        "Timeouts",
        "ran out of time",
        "The answer did not come within the time for a move. "
        "Either the bot thought for too long, or it wrote its answer and never flushed its output.",
    ),
    "protocol": FaultWords(
        "Unreadable answers",
        "gave an answer that could not be read",
        "The referee expected one line of JSON naming a play, and got something else. "
        "Debugging output belongs on stderr, since everything on stdout is read as an answer.",
    ),
    "illegal": FaultWords(
        "Illegal plays",
        "made an illegal play",
        "The answer named a play that the rules forbid. "
        "Every turn comes with the list of legal plays, and any entry of that list is safe.",
    ),
    "limit": FaultWords(
        "Limits passed",
        "went over a limit",
        "The bot used more of something than the tournament allows, such as memory, threads or log output. "
        "The message names the limit.",
    ),
}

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
