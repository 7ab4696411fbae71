"""A bot's review: what it loses on average, to which kinds of mistake, and its costliest plays."""

from __future__ import annotations

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from msgspec import Struct

from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.review.judging import Deal, Judged, Judging
from arena.review.mistakes import Mistake, costliest_first
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch
from arena.text import first_few, one_line, suggestion

Progress = Callable[[Sequence[Deal], int], None]
"""Is given all the deals, and how many of them are done."""


class Kind(Struct):
    kind: str
    loss_per_deal: float
    mistakes: int


class Review(Struct):
    """What `arena review` found. docs/review.md describes the fields."""

    bot: str
    version: str
    other_versions: list[str]
    unit: str
    deals: int
    decisions: int
    loss_per_deal: float
    loss_low: float | None
    loss_high: float | None
    kinds: list[Kind]
    mistakes: list[Mistake]
    caveat: str | None


def review_bot(
    database: Database,
    game: HostedGame,
    name: str,
    *,
    version: str | None,
    deals: int,
    jobs: int | None,
    progress: Progress,
) -> Review:
    """Review up to so many `deals` of a bot, from matches all over the results. `game` must have its rules."""
    _require_judge(game)
    versions = _matches_by_version(database, name)
    chosen = _chosen_version(list(versions), version, name)
    judging = Judging(database, game, jobs)
    # In an order that looks random, so that no opponent comes first, and that a longer review begins with a shorter.
    played = sorted(versions[chosen], key=lambda each: hashlib.sha256(each[0].id.encode()).digest())
    sample = list(islice((deal for match, bot in played for deal in judging.deals_of(match, bot)), deals))
    if not sample:
        is_repeatable = game.storage.can_play_again(played[0][0].packed)
        why = "it made no play" if is_repeatable else f"{game.name} does not play the same way twice"
        raise InputError(f"there is nothing to review in the matches of {one_line(name)}, because {why}")
    judged = _judge_deals(judging, sample, progress)
    mistakes = costliest_first(database, judged)
    return Review(
        name,
        chosen,
        [other for other in versions if other != chosen],
        game.storage.unit,
        len(judged),
        sum(len(verdicts) for _, verdicts in judged),
        *_mean_loss(judged),
        _kinds(judged, mistakes),
        mistakes,
        game.judge.caveat() or None,
    )


def review_match(
    database: Database, game: HostedGame, match: StoredMatch, seat: int | None, progress: Progress
) -> None:
    """Judge the plays of every bot, or of the one in `seat`, so that the match's replay has all its marks."""
    _require_judge(game)
    judging = Judging(database, game)
    bots = dict.fromkeys(match.seats) if seat is None else [match.seats[seat]]
    _judge_deals(judging, [deal for bot in bots for deal in judging.deals_of(match, bot)], progress)


def _require_judge(game: HostedGame) -> None:
    if not game.judge.is_offered():
        raise InputError(
            f"{game.name} has no judge, so its plays cannot be reviewed. A game offers one with the method "
            "judge(self, view, plays, random), as docs/review.md shows"
        )


def _judge_deals(judging: Judging, deals: Sequence[Deal], progress: Progress) -> list[Judged]:
    judged = []
    for each in judging.every_play(deals):
        judged.append(each)
        progress(deals, len(judged))
    return judged


def _matches_by_version(database: Database, name: str) -> dict[str, list[tuple[StoredMatch, BotRecord]]]:
    """The matches of each version of a bot that has played, with the present version last."""
    records = sorted((bot for bot in database.bots.values() if bot.name == name), key=lambda bot: (bot.active, bot.id))
    if not records:
        names = sorted({bot.name for bot in database.bots.values()})
        raise InputError(f"no bot called '{one_line(name)}' played in {database.folder}; {suggestion(name, names)}")
    played = defaultdict(list)
    for match in database.matches(bot=name):
        for bot in {bot for bot in match.seats if bot.name == name}:
            played[bot.version].append((match, bot))
    if not played:
        raise InputError(f"{one_line(name)} has played no match in {database.folder}")
    newest_first = dict.fromkeys(bot.version for bot in reversed(records) if bot.version in played)
    return {version: played[version] for version in reversed(newest_first)}


def _chosen_version(versions: Sequence[str], wanted: str | None, name: str) -> str:
    fitting = versions[-1:] if wanted is None else [version for version in versions if version.startswith(wanted)]
    if len(fitting) != 1:
        known = first_few([version[:12] for version in reversed(versions)], 20)
        raise InputError(f"'{one_line(wanted or '')}' is not one version of {one_line(name)}. Newest first: {known}")
    return fitting[0]


def _mean_loss(judged: Sequence[Judged]) -> tuple[float, float | None, float | None]:
    """The loss in a deal on average, and the ends of its 95% interval. A part of a deal counts as that part."""
    from scipy.special import stdtrit  # slow to import

    losses = [sum(each.rival.quick_loss for each in verdicts if each.rival) for _, verdicts in judged]
    shares, size = [deal.share for deal, _ in judged], len(judged)
    mean = sum(losses) / sum(shares)
    if size < 2:
        return round(mean, 4), None, None
    squares = sum((loss - mean * share) ** 2 for loss, share in zip(losses, shares, strict=True))
    reach = float(stdtrit(size - 1, 0.975)) * math.sqrt(squares * size / (size - 1)) / sum(shares)
    return round(mean, 4), round(mean - reach, 4), round(mean + reach, 4)


def _kinds(judged: Sequence[Judged], mistakes: Iterable[Mistake]) -> list[Kind]:
    """The kinds with a confirmed mistake, the costliest first. Their losses include the unconfirmed plays too."""
    losses: defaultdict[str, float] = defaultdict(float)
    for rival in (verdict.rival for _, verdicts in judged for verdict in verdicts if verdict.rival):
        losses[rival.explanation.kind] += rival.quick_loss
    deals = sum(deal.share for deal, _ in judged)
    confirmed = Counter(mistake.kind for mistake in mistakes)
    kinds = [Kind(kind, round(losses[kind] / deals, 4), number) for kind, number in confirmed.items()]
    return sorted(kinds, key=lambda kind: -kind.loss_per_deal)
