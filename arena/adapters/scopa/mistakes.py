"""A mistake in a player's words, and its position as a line for a test."""

from arena.scopa import ALL_PRESETS, CardSet, Play, Rules, View
from arena.scopa.captures import is_scopa, takes

_SETTEBELLO = CardSet("7d")
_NAPULA = CardSet("1d 2d 3d")
_SEVENS = CardSet("7d 7c 7s 7b")


def kind_of(view: View, made: Play, better: Play) -> str:
    """The first thing that a player would notice that `better` does right and `made` does wrong.

    >>> from arena.sdk import position
    >>> kind_of(position(hand="7c 9b", table="7d 5s"), Play.of("9b"), Play.of("7c", "7d"))
    'passed over the settebello'
    """
    did, could = view.outcome(made), view.outcome(better)
    missed, laid = could.taken - did.taken, did.table - view.table
    napula = _NAPULA if view.rules.napula else CardSet()
    spent_an_ace = view.rules.ace_sweeps and made.card.rank == 1 and better.card.rank != 1
    kinds = {
        "passed over a scopa": could.scopa and not did.scopa,
        "passed over the settebello": missed & _SETTEBELLO,
        "laid the settebello": laid & _SETTEBELLO,
        "wasted an ace": spent_an_ace,
        "left a scopa": _sweepers(view, did.table) > _sweepers(view, could.table),
        "passed over a coin of the napula": missed & napula,
        "laid a coin of the napula": laid & napula,
        "passed over a seven": len(could.taken & _SEVENS) > len(did.taken & _SEVENS),
        "laid a seven": laid & _SEVENS and better.card.rank != 7,
        "passed over a capture": better.take and not made.take,
        "took when it should have laid": made.take and not better.take,
        "made the wrong capture": made.take,
        "let a seven take": _takers(view, did.table, _SEVENS) > _takers(view, could.table, _SEVENS),
        "laid a coin": made.card.suit == "d" and better.card.suit != "d",
        "laid a card that is easy to take": view.unseen.count(made.card.rank) > view.unseen.count(better.card.rank),
    }
    return next((kind for kind, applies in kinds.items() if applies), "laid the wrong card")


def _sweepers(view: View, table: CardSet) -> int:
    """How many of the unseen cards would make a scopa of this table on the next play."""
    is_last_card, rules = view.cards_remaining <= 2, view.rules
    return sum(
        is_scopa(table.bits, card.number, take, is_last_card, rules)
        for card in view.unseen
        for take in takes(table.bits, card.number, rules)
    )


def _takers(view: View, table: CardSet, cards: CardSet) -> int:
    """How many of these cards are unseen, and could take from this table."""
    return sum(any(takes(table.bits, card.number, view.rules)) for card in view.unseen & cards)


def position_line(view: View) -> str:
    """A call of `arena.sdk.position` with the same cards, score, rules and legal plays.

    >>> from arena.sdk import position
    >>> position_line(position(hand="7d", table="3c", unseen="9b", rules="scopa"))[:32]
    'position(hand="7d", table="3c", '
    """
    ours, theirs = view.team, 1 - view.team
    cards = {"hand": view.hand, "table": view.table, "ours": view.captured[ours], "theirs": view.captured[theirs]}
    arguments = [f'{name}="{each}"' for name, each in cards.items() if each]
    arguments.append(f'unseen="{view.unseen}"')
    if any(view.score):
        arguments.append(f"score=({view.score[ours]}, {view.score[theirs]})")
    if view.rules != Rules():
        arguments.append(f"rules={_rules_argument(view.rules)}")
    return f"position({', '.join(arguments)})"


def _rules_argument(rules: Rules) -> str:
    if ALL_PRESETS.get(rules.name) == rules:
        return f'"{rules.name}"'
    changed = (f"{option}={value!r}" for option, value in rules._asdict().items() if value != getattr(Rules(), option))
    return f"Rules({', '.join(changed)})"
