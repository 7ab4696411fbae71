"""From a configuration to stored results."""

import logging
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.roster import enter_all
from arena.entrants.sources import Source, for_game
from arena.entrants.workspace import Entrant, Workspace, choose_confinement
from arena.errors import HostError, InputError
from arena.files.atomic import write_private
from arena.game.errors import watching_for_hangs
from arena.game.hosted import HostedGame
from arena.referee.pool import Program
from arena.store.opening import FILE_NAME
from arena.store.records import FORMAT_WORDS, BotRecord, Rotation, Settings
from arena.store.seeds import is_guessable
from arena.store.writer import Entry, Writer, open_writer
from arena.text import count, suggestion
from arena.tournament.config import MAX_BOTS, MAX_MIXED_BOTS, Config
from arena.tournament.director import Director
from arena.tournament.granting import check_variables
from arena.tournament.resuming import (
    check_resumable,
    check_retry,
    field_changes,
    needs_new_schedule,
)
from arena.tournament.run_log import Progress, RunLog, log_file
from arena.tournament.schedule_order import ScheduleOrder
from arena.tournament.schedulers.catalogue import FORMATS
from arena.tournament.schedulers.swiss import default_rounds
from arena.workers.batches import BatchPlayer, Workers
from arena.workers.local import LocalWorkers
from arena.workers.resources import choose_jobs, choose_waiting_jobs, usual_at_once

_REFRESH_SECONDS = 0.2

log = logging.getLogger(__name__)


def run_tournament(
    config: Config,
    folder: Path,
    *,
    trust_bots: bool = False,
    cluster: str | None = None,
    progress: Progress = lambda done, total: None,
    until: Callable[[Sequence[BotRecord], Rotation], bool] | None = None,
    before_writing: Callable[[], None] = lambda: None,
) -> list[BotRecord]:
    """Play what `folder` lacks of the tournament, and return its bots as listed. Bad input writes nothing.

    `until` is shown the bots and each rotation, in schedule order, and ends the run by returning True.
    `before_writing` is called once the input has been accepted.
    """
    _check_field(config)
    if not cluster:  # there each worker has its own
        check_variables(config.bots)
    config = replace(config, bots=tuple(for_game(bot, config.game) for bot in config.bots))
    with watching_for_hangs():
        hello = config.game.hello()
    confined = not trust_bots if cluster else choose_confinement(config.bots, trust_bots=trust_bots)
    with ExitStack() as stack:
        workspace = stack.enter_context(Workspace(confined=confined and not cluster, runner=config.game.parts.runner))
        store = stack.enter_context(open_writer(folder)) if (folder / FILE_NAME).exists() else None
        private = [folder, *([config.file] if config.file else [])]
        earlier = store.bots() if store else []
        config = _with_stored_opening(config, store.settings if store else None)
        origins = {bot.name: bot.source for bot in earlier if bot.active}
        entrants = enter_all(workspace, config.bots, private, origins, config.limits.entry_size)
        settings = _settings(config, [entrant.name for entrant in entrants], confined=confined)
        workspace.keep_private(
            [*private, *config.game.private_paths, *(bot.path for bot in config.bots if not bot.is_house)]
        )
        if cluster:
            from arena.workers.cluster import ClusterWorkers, connect  # Dask is an optional extra

            client = stack.enter_context(connect(cluster))
        else:
            programs = [workspace.prepare(entrant, config.limits, hello) for entrant in entrants]

        before_writing()
        store = store or stack.enter_context(open_writer(folder))
        log_handler = stack.enter_context(log_file(folder))
        settings, listed = _begin(store, folder, config, settings, entrants)
        if config.game.source:
            write_private(settings.game.copy_in(folder), config.game.source)
        bots = {bot.id: bot for bot in listed}
        run_log = stack.enter_context(closing(RunLog(folder, bots, settings.game.flag(folder))))
        sources = dict(zip(bots, config.bots, strict=True))
        workers: Workers
        if cluster:
            workers = ClusterWorkers(client, config.game, settings, dict(zip(bots, entrants, strict=True)), workspace)
        else:
            workers = _local_workers(config, sources, dict(zip(bots, programs, strict=True)), log_handler, workspace)
        stack.callback(workers.close)
        at_once = {
            bot: each.at_once or config.jobs or usual_at_once() for bot, each in sources.items() if each.grant.trusted
        }
        order = ScheduleOrder(settings, listed, store, until and partial(until, listed), at_once)
        _play(Director(settings.seed, store, workers, order, run_log), order, progress, config.game.side_count)
        store.tend()
        for usage in workers.finish():
            run_log.add_logs(usage)
        if shortfall := order.agents.shortfall(config.game.side_count):
            raise HostError(
                f"{shortfall}. That is nobody's loss, and {folder} has the rest: run the same command to go on"
            )
        return listed


def _with_stored_opening(config: Config, stored: Settings | None) -> Config:
    """Let a tournament go on with the opening that it began with, which games ranked by score no longer get."""
    if stored and config.opening is None and config.game.is_ranked_by_score:
        return replace(config, game=config.game.with_opening(stored.opening))
    return config


def _play(director: Director, order: ScheduleOrder, progress: Progress, sides: int) -> None:
    director.dispatch()
    while (order.is_waiting or director.in_flight) and not order.has_stopped:
        progress(sides * order.done, sides * max(order.done, order.total))
        director.collect(_REFRESH_SECONDS)
        director.dispatch()
    if not order.agents.shortfall(sides):
        progress(sides * order.done, sides * order.done)


def check_format(form: str, partners: str, game: HostedGame) -> None:
    if partners == "mixed" and sorted(game.sides) != [0, 0, 1, 1]:
        raise InputError(f"mixed partners need two sides of two seats, which {game.description()} does not have")
    if FORMATS[form].is_adaptive and game.side_count != 2:
        raise InputError(
            f"a {FORMAT_WORDS[form]} is for games with two sides, and {game.description()} has {game.side_count}: "
            "play a round robin, which samples the tables of a large field"
        )


def _check_field(config: Config) -> None:
    check_format(config.format, config.partners, config.game)
    needed = 4 if config.partners == "mixed" else min(config.game.side_count, 2)
    where = f"{config.file}: " if config.file else ""
    most, kind = (MAX_MIXED_BOTS, " with mixed partners") if config.partners == "mixed" else (MAX_BOTS, "")
    if len(config.bots) > most:
        raise InputError(f"{where}a tournament{kind} may have at most {most:,} bots, and this has {len(config.bots):,}")
    if len(config.bots) < needed:
        what = "mixed partners need" if config.partners == "mixed" else "a tournament needs"
        hint = (
            "; to enter everything in a folder, write FOLDER/*" if any(bot.path.is_dir() for bot in config.bots) else ""
        )
        raise InputError(f"{where}{what} at least {needed} bots, and this has {len(config.bots)}{hint}")


def _settings(config: Config, names: list[str], *, confined: bool) -> Settings:
    """What is stored of a configuration. The seed is empty if the tournament is to draw one."""
    challengers = config.challengers or ((names[0],) if config.format == "gauntlet" else ())
    if unknown := set(challengers).difference(names):
        name = min(unknown)
        raise InputError(f"{config.file}, challengers: '{name}' is not among the bots; {suggestion(name, names)}")
    if set(challengers) == set(names):
        raise InputError(f"{config.file}, challengers: every bot is a challenger, so there is no field to meet")
    settings = Settings(
        name="",
        seed=config.seed or "",
        protection="sandbox" if confined else "none",
        format=config.format,
        partners=config.partners,
        matches=config.matches,
        game=config.game.record(),
        rules=dict(config.game.options),
        opening=config.game.opening,
        limits=config.limits,
        challengers=tuple(sorted(challengers)),
        one_challenger_at_a_time=config.one_challenger_at_a_time,
        rounds=(config.rounds or default_rounds(len(names))) if config.format == "swiss" else None,
        seeding=tuple(names) if FORMATS[config.format].is_adaptive else (),
        house=config.final_of.house if config.final_of else (),
        alias_seed=config.final_of.seed if config.final_of else None,
        renamed=config.final_of.renamed if config.final_of else {},
        is_duel=config.duel_folder is not None,
    )
    return replace(settings, name=config.title or settings.default_name)


def _begin(
    store: Writer, folder: Path, config: Config, settings: Settings, entrants: list[Entrant]
) -> tuple[Settings, list[BotRecord]]:
    """Store the settings and the field, or check them against those that are stored. Returns both as stored."""
    entries = [
        Entry(entrant.name, entrant.version, source.origin, entrant.args, entrant.grant)
        for entrant, source in zip(entrants, config.bots, strict=True)
    ]
    stored, bots = store.settings, store.bots()
    settings = replace(settings, seed=settings.seed or (stored.seed if stored else secrets.token_hex(16)))
    retried = _to_retry(bots, entrants) if config.retry_benched else []
    if stored:
        check_resumable(stored, bots, settings, entries, folder)
    if retried:
        drawn = {meeting.round for meeting in store.read().meetings()}
        check_retry(settings, folder, is_last_round_drawn=settings.rounds in drawn)
    new_schedule = not stored or needs_new_schedule(stored, bots, settings, entries, has_retries=bool(retried))
    listed = store.begin(settings, entries, new_schedule=new_schedule, retried=retried)
    for bot, entrant in zip(listed, entrants, strict=True):
        if entrant.defect and entrant.defect != bot.benched:
            store.bench_from_now(bot.id, "unplayable", entrant.defect)
            log.warning("%s is benched: %s", bot.name, entrant.defect)
    if stored:
        changes = "".join(f"; {change}" for change in field_changes(bots, entries))
        changes += "".join(f"; {name} gets another try" for name in retried)
        counted = store.read().counted_matches
        log.warning("Resuming %s, with %s that count%s", folder, count(counted, "match", "matches"), changes)
        if not retried and settings.format != "knockout" and (benched := _to_retry(bots, entrants)):
            log.warning("Still benched: %s. To give them another try, add --retry-benched", ", ".join(benched))
    _tell_of_conditions(config, settings)
    return settings, listed


def _tell_of_conditions(config: Config, settings: Settings) -> None:
    if settings.opening:
        log.warning(
            "The first %s of each match are made at random. --opening 0 makes none", count(settings.opening, "play")
        )
    if not config.game.rules.is_repeatable:
        log.warning("%s does not play the same way twice, so its pictures are stored for the replays", config.game.name)
    if is_guessable(settings.seed) and settings.game.has_chance and not all(bot.is_house for bot in config.bots):
        log.warning(
            "Warning: a bot could guess this short seed and see what is hidden; leave the seed out in a contest"
        )


def _to_retry(bots: Sequence[BotRecord], entrants: Sequence[Entrant]) -> list[str]:
    """The benched bots that are unchanged. An entry that is no bot would only fail again."""
    benched = {(bot.name, bot.version): bot.grant for bot in bots if bot.active and bot.benched}
    same_files = [each for each in entrants if (each.name, each.version) in benched and not each.defect]
    return [each.name for each in same_files if each.grant.plays_like(benched[each.name, each.version])]


def _local_workers(
    config: Config,
    sources: dict[int, Source],
    programs: dict[int, Program],
    log_handler: logging.Handler,
    workspace: Workspace,
) -> Workers:
    """This machine's workers. Agents' matches come on top of the jobs, unless the user set `jobs` and no `at_once`."""
    grants = {bot: source.grant for bot, source in sources.items()}
    agents = [source for source in sources.values() if source.grant.trusted]
    memory = max(grant.applied_to(config.limits).memory for grant in grants.values())
    jobs = choose_jobs(config.jobs, memory)
    wanted = sum(agent.at_once or (0 if config.jobs else usual_at_once()) for agent in agents)
    waiting = choose_waiting_jobs(wanted, jobs, memory)
    confined = workspace.launcher.confined
    new_player = partial(
        BatchPlayer, config.game, config.limits, {}, confined=confined, sharing=jobs + waiting, grants=grants
    )
    return LocalWorkers(new_player, programs, jobs, log_handler, waiting, workspace.root if agents else None)
