"""Listing a tournament's matches."""

import shlex
from collections.abc import Iterable, Iterator

from arena.errors import InputError
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.store.reader import Database
from arena.store.records import StoredMatch
from arena.text import count, one_line, ordinal, printable, score_text, suggestion


def find_matches(database: Database, bot: str | None, *, faults_only: bool, kind: str | None) -> Iterator[StoredMatch]:
    names = sorted({record.name for record in database.bots.values()})
    if bot is not None and bot not in names:
        raise InputError(f"no bot called '{one_line(bot)}' played in {database.folder}; {suggestion(bot, names)}")
    faults_only = faults_only or kind is not None

    def is_wanted(match: StoredMatch) -> bool:
        faults = (fault for fault in match.faults if bot in (None, match.seats[fault.seat].name))
        return not faults_only or any(kind in (None, fault.kind) for fault in faults)

    return filter(is_wanted, database.matches(bot=bot, faults_only=faults_only))


def team_name(match: StoredMatch, side: int, game: HostedGame) -> str:
    return " + ".join(match.team(side, game.sides))


def score_words(match: StoredMatch) -> str:
    """Of two sides: the winner's points first, or nothing in a match without points."""
    won, score = match.winner or 0, match.score
    return score_text(score[won], score[1 - won]) if score else ""


def place_words(match: StoredMatch, game: HostedGame) -> list[str]:
    """Each side from the first to the last, such as "2nd ada (17)". A side that plays alone has no place."""
    if game.side_count == 1:
        return [team_name(match, 0, game) + (f" scored {match.score[0]:zg}" if match.score else " did not finish")]
    return [
        f"{ordinal(place)} {team_name(match, side, game)}" + (f" ({match.score[side]:zg})" if match.score else "")
        for place, side in sorted((place, side) for side, place in enumerate(match.places))
    ]


def print_matches(database: Database, matches: Iterable[StoredMatch]) -> str:
    """A line each, as they are read, since there may be a million. Returns a note on what to do next."""
    id_width = len(str(database.rotation_count())) + 1
    name_width = min(max(len(bot.name) for bot in database.bots.values()), 24)
    listed, first = 0, None
    for match in matches:
        listed, first = listed + 1, first or match
        print(printable(f"{match.id:>{id_width}}  {_result(match, database.game, name_width)}".rstrip()))
    print(end="", flush=True)
    if first is None:
        return "No such matches."
    command = f"arena replay {shlex.quote(str(database.folder))} {first.id}"
    command += database.settings.game.flag(database.folder)
    return f"{count(listed, 'match', 'matches')}. Step through one: {command}"


def _result(match: StoredMatch, game: HostedGame, width: int) -> str:
    if game.side_count == 2:
        won, verb = match.winner or 0, "drew" if match.winner is None else "beat"
        parts = [f"{team_name(match, won, game):{width}}", verb, f"{team_name(match, 1 - won, game):{width}}"]
        parts += [f"{score_words(match):5}"] if game.may_have_scores else []
    else:
        parts = [", ".join(place_words(match, game))]
    if match.reason not in (game.storage.usual_reason, FORFEIT):
        parts.append(one_line(match.reason.capitalize(), 60))
    for fault in match.faults:
        parts.append(f"{match.seats[fault.seat].name} forfeits ({fault.kind}): {one_line(fault.message, 120)}")
    return "  ".join(parts)
