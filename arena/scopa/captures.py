"""What a card takes, and when that is a scopa. Cards are numbers and sets are bitmaps here, for speed."""

from arena.scopa.cards import CardSet, Play
from arena.scopa.rules import Rules

_ONE = 1  # 64 bits wide when compiled, which a literal is not


class IllegalPlay(ValueError):
    """A play that the rules forbid. The message names the rule."""


def takes(table: int, card: int, rules: Rules) -> list[int]:
    """Everything that `card` may take from `table`, in the protocol's order; `[0]` if it must be laid."""
    rank = card // 4 + 1
    same_rank = table & (15 * _ONE) << 4 * (rank - 1)
    if rank == 1 and rules.ace_sweeps and not (same_rank and rules.ace_takes_only_ace):
        if not table and rules.ace_takes_itself:
            return [_ONE << card]
        return [table]
    found: list[int] = []
    _add_sums(same_rank or table, rank, 0, found)  # a card of the same rank has priority over any sum
    return found or [0]


def _add_sums(cards: int, total: int, chosen: int, found: list[int]) -> None:
    """Add to `found` each way to extend `chosen` with `cards` whose ranks add up to `total`."""
    rank = 1
    while cards and rank <= total:
        of_rank = cards & (15 * _ONE) << 4 * (rank - 1)
        if not of_rank:
            rank += 1
            continue
        card_bit = of_rank & ~(of_rank - 1)
        cards ^= card_bit
        if rank == total:
            found.append(chosen | card_bit)
        else:
            _add_sums(cards, total - rank, chosen | card_bit, found)


def ranks_that_may_take(table: int) -> int:
    """A bit for each rank from the ace up. A rank without one must be laid; the ace, which may sweep, has one."""
    sums = 1
    for rank in range(1, 11):
        of_rank = table >> 4 * (rank - 1) & 15
        while of_rank:
            sums |= sums << rank & 2047
            of_rank &= of_rank - 1
    return sums >> 1 | 1


def is_scopa(table: int, card: int, take: int, last_card: bool, rules: Rules) -> bool:
    if not table or take != table or last_card:
        return False
    return card >= 4 or not rules.ace_sweeps or rules.ace_scopa


def table_after(table: int, card: int, take: int) -> int:
    return table & ~take if take else table | _ONE << card


def legal_plays(hand: CardSet, table: CardSet, rules: Rules) -> list[Play]:
    return [Play(card, CardSet.from_bits(take)) for card in hand for take in takes(table.bits, card.number, rules)]


def check_play(play: Play, hand: CardSet, table: CardSet, rules: Rules) -> None:
    """Raise `IllegalPlay`, naming the rule that it breaks, unless `play` is legal."""
    if play.card not in hand:
        raise IllegalPlay(f"played {play.card}, which is not in its hand ({hand})")
    allowed = takes(table.bits, play.card.number, rules)
    if play.take.bits not in allowed:
        must = " or ".join([str(CardSet.from_bits(take)) or "nothing" for take in allowed])
        raise IllegalPlay(f"played {play}, but must take {must}: {_broken_rule(play, table, rules)}")


def _broken_rule(play: Play, table: CardSet, rules: Rules) -> str:
    card, take = play
    if take - table:
        return f"{take - table} is not on the table"
    if card.rank == 1 and rules.ace_sweeps:
        if not table:
            return "on an empty table an ace takes itself"
        only_ace = rules.ace_takes_only_ace and table.count(1)
        return "an ace takes only an ace that is on the table" if only_ace else "an ace takes the whole table"
    if not take:
        return "a card that can take must take"
    total = sum([taken.rank for taken in take])
    if total != card.rank:
        return f"the cards taken add up to {total}, not {card.rank}"
    return "a single card has priority over a sum"
