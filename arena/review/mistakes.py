"""Confirmed mistakes, as they are listed and as they are marked in a replay."""

from __future__ import annotations

import logging
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct

from arena.errors import HostError, InputError
from arena.game.game import Play
from arena.game.hosted import HostedGame
from arena.game.records import Place
from arena.game.replay import Remark
from arena.review.judging import Judged, Judging
from arena.review.kept import read_verdicts, reviewed_matches
from arena.review.verdicts import Verdict
from arena.store.opening import FILE_NAME
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch

_DEALS_AT_A_GLANCE = 12

log = logging.getLogger(__name__)


class Mistake(Struct, frozen=True):
    """A play that a deeper search confirmed to be worse than another. docs/review.md describes the fields."""

    match: str
    deal: int
    play: int
    seat: int
    made: Play
    better: Play
    loss: float
    kind: str
    made_words: str
    better_words: str
    situation: list[str]
    position: str | None
    command: str
    link: str

    @property
    def loss_figure(self) -> str:
        return f"{self.loss:.1f}" if self.loss >= 0.3 else f"{self.loss:.2g}"

    def remark(self) -> Remark:
        text = f"{self.kind}, which loses about {self.loss_figure} points. Better: {self.better_words}."
        return Remark(Place(self.deal, self.play), self.seat, "mistake", text)


def _mistakes_among(database: Database, match: StoredMatch, verdicts: Iterable[Verdict]) -> Iterator[Mistake]:
    results = shlex.quote(str(database.folder if database.path.name == FILE_NAME else database.path))
    for verdict in verdicts:
        rival = verdict.rival
        if rival is None or rival.confirmed_loss is None:
            continue
        deal = f" --deal {verdict.deal}" if database.game.storage.unit == "deal" else ""
        command = f"arena replay {results} {match.id}{deal} --play {verdict.play} --seat {verdict.seat}"
        yield Mistake(
            match.id,
            verdict.deal,
            verdict.play,
            verdict.seat,
            verdict.made,
            rival.play,
            float(f"{rival.confirmed_loss:.3g}"),
            rival.explanation.kind,
            rival.explanation.made,
            rival.explanation.better,
            rival.explanation.situation,
            rival.explanation.position,
            command + database.settings.game.flag(database.folder),
            f"#match={match.id}&deal={verdict.deal}&remark={verdict.play}&seat={verdict.seat}",
        )


def costliest_first(database: Database, judged: Iterable[Judged]) -> list[Mistake]:
    found = chain.from_iterable(_mistakes_among(database, deal.match, verdicts) for deal, verdicts in judged)
    return sorted(found, key=lambda mistake: -mistake.loss)


def kept_mistakes(database: Database, match: StoredMatch) -> list[Mistake]:
    """The mistakes that earlier reviews found in a match. This judges nothing."""
    verdicts = (read_verdicts(database, match, bot) for bot in dict.fromkeys(match.seats))
    return list(_mistakes_among(database, match, chain.from_iterable(verdicts)))


def kept_mistakes_by_bot(database: Database) -> dict[str, list[Mistake]]:
    """The mistakes that earlier reviews found in the matches of the bots' present versions, the costliest first."""
    found: dict[str, list[Mistake]] = {}
    for match_id in sorted(reviewed_matches(database)):
        try:
            match = database.match(match_id)
        except InputError:  # the results were made anew
            continue
        if not all(bot.active for bot in match.seats):
            continue
        for mistake in kept_mistakes(database, match):
            found.setdefault(match.names[mistake.seat], []).append(mistake)
    return {bot: sorted(mistakes, key=lambda mistake: -mistake.loss) for bot, mistakes in found.items()}


def glaring_mistakes(
    database: Database, game: HostedGame, played: Sequence[tuple[BotRecord, Iterable[StoredMatch]]], jobs: int | None
) -> list[list[Mistake]]:
    """For each bot, a few of its worst plays in the first of these matches, for a fraction of a second each.

    They are an extra beside a duel's verdict or a grade, which a failing judge must not take away.
    """
    if not game.judge.is_offered():
        return [[] for _ in played]
    judging = Judging(database, game, jobs)
    groups = []
    try:
        for bot, matches in played:
            deals = (deal for match in matches for deal in judging.deals_of(match, bot))
            groups.append(list(islice(deals, _DEALS_AT_A_GLANCE)))
        return [costliest_first(database, judged) for judged in judging.worst_plays(groups)]
    except (HostError, InputError) as error:
        log.warning("Warning: no mistakes are shown, because %s", error)
        return [[] for _ in played]
