"""Playing each entry against the baselines, in a gauntlet with a results folder of its own."""

import hmac
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.classes.entries import Entry
from arena.entrants.names import distinct_names
from arena.entrants.sources import Source, find_bot
from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.store.reader import Database
from arena.store.records import Settings
from arena.tournament.config import Config, whole_rotations, with_flags

USUAL_MATCHES = 100
_COLUMNS = ("elo", "score")
"""A baseline's `NAME_low` must not be the gradebook's own `elo_low` or `score_low`."""

log = logging.getLogger(__name__)


def find_baselines(references: Sequence[str], game: HostedGame) -> dict[str, Source]:
    """The bots that `--against` names, by the names that their columns get."""
    sources = list(dict.fromkeys(find_bot(reference, game=game) for reference in references))
    names = distinct_names(sources, [source.default_name for source in sources], {})
    for name in names:
        if name in _COLUMNS:
            raise InputError(f"the gradebook has columns of its own called {name}: give the baseline another file name")
    return {name: replace(source, name=name) for name, source in zip(names, sources, strict=True)}


def without_baselines(entries: Sequence[Entry], baselines: dict[str, Source]) -> list[Entry]:
    """The entries that get a grade. A baseline may have played in the tournament too."""
    paths = {source.path.resolve() for source in baselines.values()}
    for entry in entries:
        if entry.path.resolve() in paths and entry.student:
            raise InputError(
                f"{entry.name} is a student's entry, and every page names the baselines: use a copy under another name"
            )
        if entry.path.resolve() in paths:
            log.warning("%s is a baseline, so it gets no grade", entry.name)
    graded = [entry for entry in entries if entry.path.resolve() not in paths]
    if not graded:
        raise InputError("every entry is a baseline, so there is nobody to grade")
    return graded


def name_in_gauntlet(entry: Entry, baselines: Sequence[str]) -> str:
    return f"{entry.name} (entry)" if entry.name in baselines else entry.name


def gauntlet_config(
    settings: Settings,
    game: HostedGame,
    entries: Sequence[Entry],
    baselines: dict[str, Source],
    folder: Path,
    **flags: Any,
) -> Config:
    """The matches against the baselines, under the tournament's rules and limits. `folder` is for their results."""
    names = [name_in_gauntlet(entry, list(baselines)) for entry in entries]
    sources = [
        Source(entry.path, name, entry.args, name, from_pattern=True)
        for entry, name in zip(entries, names, strict=True)
    ]
    config = Config(
        bots=(*sources, *baselines.values()),
        name="baselines",
        format="gauntlet",
        challengers=tuple(names),
        one_challenger_at_a_time=True,
        matches=whole_rotations(USUAL_MATCHES, game, is_chosen=False),
        game=game,
        opening=settings.opening,
        limits=settings.limits,
        seed=_seed(settings, folder),
    )
    return with_flags(config, **flags)


def _seed(settings: Settings, folder: Path) -> str:
    """The gauntlet's seed. It follows from the tournament's, so grading again gives the same matches, on other deals.

    Grades that began on a server's ladder go on with their matches when the ranks come from its final.
    """
    own, ladders = (
        hmac.digest(seed.encode(), b"grade", "sha256")[:16].hex()
        for seed in (settings.seed, settings.alias_seed or settings.seed)
    )
    with suppress(InputError), Database.open(folder) as earlier:  # there is none, or the run says what is wrong
        if earlier.settings.seed == own:
            return own
    return ladders
