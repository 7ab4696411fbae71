"""Playing and deciding a round of meetings, for the Swiss and the knockout."""

from collections import Counter
from collections.abc import Generator, Sequence

from msgspec.structs import replace

from arena.store.records import Meeting
from arena.store.result_table import ResultTable
from arena.tournament.schedulers.field import Field, Pairing, Stage


def play_round(
    field: Field, meetings: Sequence[Meeting], earlier: Sequence[Meeting], *, must_have_winner: bool
) -> Generator[Stage, None, list[Meeting]]:
    """Yield the round's stage, then return its meetings decided."""
    met = Counter(frozenset((meeting.first, meeting.second)) for meeting in earlier)
    pairings = {
        meeting: _pairings(field, meeting, met[frozenset((meeting.first, meeting.second))]) for meeting in meetings
    }
    stored = field.meetings.get(meetings[0].round)
    if not stored:
        field.unsaved += meetings
    field.results.clear()
    yield (pairs[number] for number in range(field.rotations) for pairs in pairings.values() if pairs)
    if stored and all(meeting.decided_by for meeting in stored):
        return stored  # later rounds were drawn from it, so it stands even if this release would decide otherwise
    decided = [_decide(field, meeting, pairings[meeting], must_have_winner=must_have_winner) for meeting in meetings]
    field.unsaved += decided
    return decided


def _pairings(field: Field, meeting: Meeting, earlier_meetings: int) -> list[Pairing]:
    if meeting.second is None:
        return []
    lineup = field.lineup(meeting.first, meeting.second)
    return [
        Pairing(lineup, earlier_meetings * field.rotations + number, meeting.round) for number in range(field.rotations)
    ]


def _decide(field: Field, meeting: Meeting, pairings: list[Pairing], *, must_have_winner: bool) -> Meeting:
    if meeting.second is None:
        return replace(meeting, winner=meeting.first, decided_by="bye")
    by_seeding = sorted((meeting.first, meeting.second), key=field.seed)
    if field.benched.intersection(by_seeding):
        return replace(meeting, winner=min(by_seeding, key=field.benched.__contains__), decided_by="walkover")
    game = field.game
    played = ResultTable.of([field.results[pairing] for pairing in pairings], game)
    first = pairings[0].lineup.index(meeting.first)
    wins, lead = float(played.wins(first, 1 - first).sum()), round(float(played.leads(first).sum()), 9)
    meeting = replace(meeting, first_wins=wins, second_wins=2 * len(pairings) - wins)
    if lead and game.is_ranked_by_score:
        return replace(meeting, winner=meeting.first if lead > 0 else meeting.second, decided_by="points")
    if meeting.first_wins != meeting.second_wins:
        winner = meeting.first if meeting.first_wins > meeting.second_wins else meeting.second
        return replace(meeting, winner=winner, decided_by="wins")
    if not must_have_winner:
        return replace(meeting, decided_by="draw")
    if lead:
        return replace(meeting, winner=meeting.first if lead > 0 else meeting.second, decided_by="points")
    return replace(meeting, winner=by_seeding[0], decided_by="seeding")
