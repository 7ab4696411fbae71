"""Cards, plays, scores and rules in words."""

import re
from collections.abc import Callable, Iterable, Sequence

import click

from arena.adapters.scopa.steps import Step
from arena.scopa import ALL_PRESETS, Card, Points, Rules, Stats
from arena.scopa.cards import SUIT_NAMES
from arena.scopa.scoring import NAPOLEONE

Naming = Callable[[Iterable[Card]], str]

_COLOURS = {"d": "yellow", "c": "red", "s": "blue", "b": "green"}
_CARD = re.compile(rf"(?<!\S)(?:10|[1-9])(?:[dcsb]| (?:{'|'.join(SUIT_NAMES.values())}))\b")


def short_names(cards: Iterable[Card]) -> str:
    return " ".join(cards)


def long_names(cards: Iterable[Card]) -> str:
    return ", ".join(f"{card.rank} {SUIT_NAMES[card.suit]}" for card in cards)


def coloured(text: str) -> str:
    """With each card in the colour of its suit."""
    return _CARD.sub(lambda card: click.style(card[0], fg=_COLOURS[card[0].lstrip("0123456789 ")[0]], bold=True), text)


def describe_rules(rules: Rules) -> str:
    """The game, its target, and each option that differs from its preset."""
    preset = ALL_PRESETS.get(rules.name, Rules())._replace(name=rules.name, target=rules.target)
    changes = [
        f"{key}: {str(value).lower()}" for key, value in rules._asdict().items() if value != getattr(preset, key)
    ]
    game = "Scopa d'Assi" if rules.name == "scopa-dassi" else rules.name.replace("-", " ").capitalize()
    return f"{game} to {rules.target}" + (f" ({', '.join(changes)})" if changes else "")


def play_words(step: Step, names: Naming) -> str:
    card, take = step.play
    action = f"plays {names([card])}, taking {names(take)}" if take else f"lays {names([card])}"
    if step.is_scopa:
        return f"{action}: SCOPA!"
    if take and take == step.before.table:
        return f"{action} (the last card makes no scopa)" if step.points else f"{action} (an ace's sweep is no scopa)"
    return action


def deal_summary(step: Step, teams: Sequence[str], rules: Rules, names: Naming) -> str:
    """After a deal's last play: who scored each point, and why."""
    assert step.points
    team, leftovers = step.leftovers()
    lines = [f"Left on the table, for the last to take ({teams[team]}): {names(leftovers)}"] if leftovers else []
    stats = [Stats.of(pile.bits, rules.napula) for pile in step.after.captured]
    columns = [
        [teams[team], *_reasons(stats[team], points, rules), str(points.total), str(score + points.total)]
        for team, (points, score) in enumerate(zip(step.points, step.before.score, strict=True))
    ]
    items = [item for item in Points._fields if item != "napula" or rules.napula]
    labels = [f"Deal {step.before.deal}", *items, "this deal", f"match, to {rules.target}"]
    width = max(map(len, columns[0]))
    lines += [f"  {label:15}{one:{width}}   {other}" for label, one, other in zip(labels, *columns, strict=True)]
    return "\n".join(lines)


def _reasons(stats: Stats, points: Points, rules: Rules) -> list[str]:
    run = "all ten coins: Napoleone" if points.napula == NAPOLEONE else f"coins 1 to {points.napula}"
    reasons = [
        str(points.scope),
        f"{points.cards}  ({stats.cards} of 40)",
        f"{points.coins}  ({stats.coins} of 10)",
        str(points.settebello),
        f"{points.primiera}  ({'+'.join(map(str, stats.primiera))} = {stats.primiera_total})"
        if stats.primiera_total
        else "0  (a suit is missing)",
        f"{points.napula}  ({run})" if points.napula else "0",
    ]
    return reasons if rules.napula else reasons[:-1]
