"""Playing a search. Each round is a gauntlet in a folder of its own, and so resumes as any tournament does."""

from __future__ import annotations

import hashlib
import logging
import secrets
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from arena.entrants.roster import enter_all
from arena.entrants.sources import Source, for_game
from arena.entrants.workspace import Workspace
from arena.errors import InputError
from arena.files.atomic import write_private
from arena.files.locks import locked
from arena.files.permissions import make_folder, make_private_folder
from arena.ratings.matchups import Floats
from arena.store.reader import Database
from arena.store.result_table import ResultTable
from arena.text import slug
from arena.tournament import run
from arena.tournament.config import Config
from arena.tournament.run_log import Progress
from arena.tuning.parameters import Parameter, Values, with_values
from arena.tuning.search import Guess, Plan, Search

_FILE_NAME = "search.json"
_COPIES = ".bots"  # hidden, so that a bot whose folder holds the results does not take it for its own files
_FEWEST_IN_THE_DUEL = 400


class Step(NamedTuple):
    """Where the search stood after a round."""

    matches: int
    guess: Guess


class _Stored(msgspec.Struct, frozen=True):
    identity: str
    seed: str


class Tuning:
    """One search, with its folder.

    `config` has the bot to tune, and then its rivals. Its `matches` is the budget.
    Without a rival, each round's trials play against the best guess so far.
    """

    def __init__(self, config: Config, parameters: Sequence[Parameter], out: Path | None, *, trust_bots: bool) -> None:
        self._config, self._parameters, self._trust_bots = config, parameters, trust_bots
        self._bot, *self._rivals = config.bots
        """The search replaces these by their copies."""
        self._sides = config.game.side_count
        if self._sides == 1 and self._rivals:
            raise InputError(f"{config.game.name} is a solo task, so there is nobody to play --against")
        self._plan = Plan.within(config.matches, len(parameters), self._sides, len(self._rivals) or 1)
        bots = [(bot.origin, bot.args) for bot in config.bots]
        conditions = bots, parameters, self._plan, config.game_identity, config.limits, config.seed, trust_bots
        self._identity = hashlib.sha256(msgspec.json.encode(conditions)).hexdigest()
        self.folder = out or Path("results", f"tune-{slug(self._bot.default_name)[:24]}-{self._identity[:6]}")
        self._seed = config.seed or secrets.token_hex(16)

    def search(self, *, cluster: str | None, progress: Progress) -> list[Step]:
        """Play whatever the folder lacks of the rounds. Returns where the search stood after each."""
        plan = self._plan
        in_a_round = plan.trials * plan.rotations * self._sides * (len(self._rivals) or 1)
        total = plan.rounds * in_a_round
        steps: list[Step] = []

        def show(done: int, _: int) -> None:
            progress(len(steps) * in_a_round + min(done, in_a_round - 1), total)  # the total would end the display

        with self._folder_taken(), _each_note_once():
            self._bot, *self._rivals = self._copy_bots()
            search = Search(self._parameters, plan.trials, int(self._seed_for("trials"), 16))
            for number in range(plan.rounds):
                best = steps[-1].guess.best if steps else {}
                config = self._round(number, search.next_trials, best)
                folder = self.folder / f"round-{number + 1}"
                run.run_tournament(config, folder, trust_bots=self._trust_bots, cluster=cluster, progress=show)
                rival = 0 if self._rivals or self._sides == 1 else number  # the best so far is another in each round
                guess = search.add(*_results(folder, config), rival)
                steps.append(Step((number + 1) * in_a_round, guess))
        progress(total, total)
        return steps

    def with_values(self, values: Values) -> Source:
        """The user's own bot, and not its copy, with these values."""
        return _given(self._config.bots[0], values, None)

    def duel(self, best: Values) -> Config:
        """Those values against the bot as it was given, on deals that the search has not seen."""
        name = self._bot.default_name
        bots = _given(self._bot, best, f"{name} (tuned)"), replace(self._bot, name=name)
        matches = max(self._config.matches, _FEWEST_IN_THE_DUEL // self._sides * self._sides)
        return replace(self._config, bots=bots, matches=matches, seed=self._seed_for("duel"), duel_folder="duel")

    def _copy_bots(self) -> list[Source]:
        """Take the bots' files once for all rounds and the duel, so that an edit meanwhile changes nothing.

        A search that is resumed copies them again. If they have changed, no stored match counts, and it starts over.
        """
        sources = [for_game(bot, self._config.game) for bot in self._config.bots]
        copies = (self.folder / _COPIES).absolute()
        shutil.rmtree(copies, ignore_errors=True)
        make_private_folder(copies)
        bots = []
        with Workspace(confined=False) as workspace:  # nothing is run in it
            entrants = enter_all(workspace, sources, [self.folder], max_size=self._config.limits.entry_size)
            for source, entrant in zip(sources, entrants, strict=True):
                copy = copies / entrant.content / source.path.name
                if not source.is_house and not copy.exists():
                    shutil.copytree(workspace.snapshot_of(entrant), copy)
                bots.append(source if source.is_house else replace(source, path=copy))
        return bots

    def _round(self, number: int, values: Sequence[Values], best: Values) -> Config:
        trials = [_given(self._bot, each, f"trial {place:03}") for place, each in enumerate(values, 1)]
        rivals = self._rivals
        if not rivals and self._sides > 1:
            rivals = [_given(self._bot, best, "best so far")]
        return replace(
            self._config,
            bots=(*trials, *rivals),
            name=f"Tuning {self._bot.default_name}, round {number + 1}",
            format="gauntlet" if rivals else "round-robin",
            challengers=tuple(trial.name or "" for trial in trials) if rivals else (),
            one_challenger_at_a_time=True,
            matches=self._plan.rotations * self._sides,
            seed=self._seed_for(f"round {number}"),
        )

    def _seed_for(self, purpose: str) -> str:
        return hashlib.sha256(f"{purpose} {self._seed}".encode()).hexdigest()

    @contextmanager
    def _folder_taken(self) -> Iterator[None]:
        """Lock the folder, check that it holds this search or none, and take up its seed."""
        path = self.folder / _FILE_NAME
        make_folder(self.folder)
        with locked(self.folder / ".lock", refusal=f"{self.folder} is in use by another search: choose another --out"):
            if not path.exists():
                write_private(path, msgspec.json.encode(_Stored(self._identity, self._seed)))
            try:
                stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
            except msgspec.DecodeError as error:
                raise InputError(f"{path} is damaged ({error}): choose another --out") from None
            if stored.identity != self._identity:
                raise InputError(f"{self.folder} holds a search with other bots, ranges or flags: choose another --out")
            self._seed = stored.seed
            yield


def _given(bot: Source, values: Values, name: str | None) -> Source:
    return replace(bot, args=with_values(bot.args, values), name=name)


@contextmanager
def _each_note_once() -> Iterator[None]:
    """Keep each round from repeating what a tournament says as it begins."""
    said: set[object] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_said = record.msg in said
        said.add(record.msg)
        return not was_said

    run.log.addFilter(is_new)
    try:
        yield
    finally:
        run.log.removeFilter(is_new)


def _results(folder: Path, config: Config) -> tuple[Floats, Floats]:
    """Each trial's mean result and that mean's variance. A trial that cannot play gets the round's worst."""
    with Database.open(folder) as database:
        table = database.result_table()
        bots = {bot.name: bot for bot in database.bots.values() if bot.active}
    names = config.challengers or [source.name or "" for source in config.bots]  # a solo task has only trials
    trials = [bots[name] for name in names]
    failed = [bot for bot in bots.values() if bot.benched and bot not in trials]
    if all(bot.benched for bot in trials):
        failed += trials
    if failed:
        who = shlex.join([Path(failed[0].source).name, *failed[0].args])
        raise InputError(f"{who} cannot play, so nothing was learned: {failed[0].benched}")
    table = table.played_by([bot.id for bot in bots.values()])
    worth, teams = _worth(table, config), table.teams[:, :, 0]
    own = {bot.id: worth[teams == bot.id] for bot in trials if not bot.benched}
    worst = min(own.values(), key=np.mean)
    samples = [own.get(bot.id, worst) for bot in trials]
    return np.array([each.mean() for each in samples]), np.array([each.var(ddof=1) / len(each) for each in samples])


def _worth(table: ResultTable, config: Config) -> Floats:
    """How well each team did in each rotation. Where the game has scores, they tell more than the wins."""
    if config.game.is_ranked_by_score:
        return table.scores
    if config.game.has_margin:
        return np.stack([table.leads(0), table.leads(1)], axis=1)
    ahead = np.sign(table.places[:, None].astype(float) - table.places[:, :, None])
    return np.asarray(ahead.sum(axis=(2, 3)))
