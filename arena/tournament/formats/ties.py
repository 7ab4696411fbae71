"""Playing and deciding a round of ties, for the Swiss and the knockout."""

from collections import Counter
from collections.abc import Generator, Sequence

from msgspec.structs import replace

from arena.store.records import Tie
from arena.tournament.formats.field import Field, Pairing, Stage


def play_round(
    field: Field, ties: Sequence[Tie], earlier: Sequence[Tie], *, must_have_winner: bool
) -> Generator[Stage, None, list[Tie]]:
    """Yield the round's stage, then return its ties decided."""
    met = Counter(frozenset((tie.first, tie.second)) for tie in earlier)
    pairings = {tie: _pairings(field, tie, met[frozenset((tie.first, tie.second))]) for tie in ties}
    stored = field.store.ties(ties[0].round)
    if not stored:
        field.store.save_ties(ties)
    yield (pairs[number] for number in range(field.pairs) for pairs in pairings.values() if pairs)
    if stored and all(tie.decided_by for tie in stored):
        return stored  # later rounds were drawn from it, so it stands even if this release would decide otherwise
    decided = [_decide(field, tie, pairings[tie], must_have_winner=must_have_winner) for tie in ties]
    field.store.save_ties(decided)
    return decided


def _pairings(field: Field, tie: Tie, earlier_meetings: int) -> list[Pairing]:
    if tie.second is None:
        return []
    lineup = field.lineup(tie.first, tie.second)
    return [Pairing(lineup, earlier_meetings * field.pairs + number, tie.round) for number in range(field.pairs)]


def _decide(field: Field, tie: Tie, pairings: list[Pairing], *, must_have_winner: bool) -> Tie:
    if tie.second is None:
        return replace(tie, winner=tie.first, decided_by="bye")
    by_seeding = sorted((tie.first, tie.second), key=lambda bot: field.settings.seeding.index(field.names[bot]))
    if field.benched.intersection(by_seeding):
        return replace(tie, winner=min(by_seeding, key=field.benched.__contains__), decided_by="walkover")
    pairs = [pair for pairing in pairings if (pair := field.store.find(pairing.lineup, pairing.number))]
    wins = sum(sum(pair.won) for pair in pairs)
    lead = sum(pair.lead_with_forfeits(field.settings.rules) for pair in pairs)
    if pairings[0].lineup[0] != tie.first:
        wins, lead = 2 * len(pairs) - wins, -lead
    tie = replace(tie, first_wins=wins, second_wins=2 * len(pairs) - wins)
    if tie.first_wins != tie.second_wins:
        return replace(tie, winner=tie.first if tie.first_wins > tie.second_wins else tie.second, decided_by="wins")
    if not must_have_winner:
        return replace(tie, decided_by="draw")
    if lead:
        return replace(tie, winner=tie.first if lead > 0 else tie.second, decided_by="points")
    return replace(tie, winner=by_seeding[0], decided_by="seeding")
