"""A contest file: a tournament file whose bots are the house's, with the site's own keys added."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena.entrants.sources import Source, for_game, quick_house_bots
from arena.errors import InputError
from arena.game.reloading import SentGame
from arena.referee.limits import Limits
from arena.tournament.config import (
    BOT_KEYS,
    FILE_KEYS,
    MAX_BOTS,
    Config,
    config_from_flags,
    config_of,
    whole_rotations,
    with_flags,
)
from arena.tournament.granting import GRANT_KEYS
from arena.tournament.run import check_format
from arena.tournament.values import SETTINGS, parse_name
from arena.units import (
    parse_choice,
    parse_count,
    parse_duration,
    parse_size,
    parse_switch,
    show_duration,
    show_size,
    within,
)
from arena.yamlfile import Value, read_yaml

_PROVISIONAL_MATCHES = 40
_FINAL_FORMATS = ("round-robin", "swiss", "knockout")
_FINAL_ONLY = ("format", "partners", "rounds")
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[ t]+(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) *(?:(z|utc|gmt)|(?:utc|gmt)?([+-][\d:]+))"
)


class Quota(Struct, frozen=True):
    """For each participant and hour."""

    uploads: int = 10
    challenges: int = 10


class Tables(Struct, frozen=True):
    """Where people play against bots."""

    at_once: int = 8
    idle_time: float = 600.0


class Final(Struct, frozen=True):
    format: str = "round-robin"
    matches: int = 20
    partners: str = "same"
    rounds: int | None = None
    house: bool = False
    """Whether the house's bots take part."""


class Contest(Struct, frozen=True, kw_only=True):
    """A contest's settings. They can be pickled, so that every process has the file as it was at the start."""

    name: str
    file: Path | None
    game: SentGame
    house: tuple[Source, ...]
    limits: Limits
    seed: str | None
    jobs: int | None
    matches: int
    """A version is provisional until it has played this many."""
    is_opening_chosen: bool = False
    precision: int = 25
    anchor: str | None = None
    join_code: str | None = None
    anonymous: bool | None = None
    """None if the file does not say."""
    closes: datetime | None = None
    quota: Quota = Quota()
    upload_size: int
    tables: Tables = Tables()
    final: Final | None = Final()


def load_contest(file: Path | None, **flags: Any) -> Contest:
    """Read and check a contest file. Flags override it, as for a tournament."""
    fields = read_yaml(file, str(file)).fields([*FILE_KEYS, *_READERS]) if file else {}
    _refuse_tournament_keys(fields)
    config = with_flags(config_of(fields, file, flags.get("game")), **flags) if file else config_from_flags(**flags)
    own = {key: read(fields[key]) for key, read in _READERS.items() if key in fields}
    if own.setdefault("upload_size", config.limits.entry_size) > config.limits.entry_size:
        raise fields["upload_size"].error("this is more than an entry may hold: raise `entry_size` under `limits`")
    house = config.bots if "bots" in fields else quick_house_bots(config.game)
    contest = Contest(
        name=config.title or "Ladder",
        file=file and file.absolute(),
        game=SentGame.of(config.game),
        house=tuple(for_game(bot, config.game) for bot in house),
        limits=config.limits,
        seed=config.seed,
        jobs=config.jobs,
        matches=config.matches if "matches" in fields else _PROVISIONAL_MATCHES,
        is_opening_chosen=config.opening is not None,
        **own,
    )
    _check(contest, config)
    if final := contest.final:
        matches = whole_rotations(final.matches, config.game, is_chosen=final.matches != Final().matches)
        contest = replace(contest, final=replace(final, matches=matches))
    return contest


def _refuse_tournament_keys(fields: Mapping[str, Value]) -> None:
    for key, field in fields.items():
        if key in _FINAL_ONLY:
            raise field.error("a ladder pairs the bots by itself: put this under `final:`")
        if key == "challengers":
            raise field.error("a ladder pairs the bots by itself")
    bots = fields["bots"].items(MAX_BOTS) if "bots" in fields else []
    for bot in bots:
        keys = bot.fields(BOT_KEYS) if bot.is_mapping else {}
        for key, field in keys.items():
            if key in GRANT_KEYS:  # anyone could spend an agent's key, by challenging it or at a table
                raise field.error("a contest plays every bot alike: this is for a tournament file, with `arena run`")


def _check(contest: Contest, config: Config) -> None:
    where, game = f"{config.file}: " if config.file else "", config.game
    if not contest.house:
        raise InputError(f"{where}a ladder needs at least one bot of the house's, to measure the others from")
    if not game.has_chance and not game.opening and game.ready_to_play(None).opening:
        raise InputError(f"{where}{game.name} has no chance, so with an opening of 0 a ladder would repeat one match")
    if contest.final:
        try:
            check_format(contest.final.format, contest.final.partners, game)
        except InputError as error:
            raise InputError(f"{where}final: {error}") from None


def _parse_time(text: str) -> datetime:
    """A deadline. A server's own time zone is often not the organiser's, so the offset is never assumed."""
    found = _TIME.fullmatch(text.lower())
    try:
        if not found:
            raise ValueError
        offset = re.sub(r"^([+-])(\d)\b", r"\g<1>0\2", found[5] or "Z")
        return datetime.fromisoformat(f"{found[1]}T{found[2]:0>2}{found[3]}{offset}")
    except ValueError:
        raise ValueError(f"{text!r} is not a time with its offset from UTC, such as 2027-03-01 18:00 +01:00") from None


def _section(kind: Callable[..., Any], parsers: dict[str, Callable[[str], Any]], value: Value) -> Any:
    return kind(**{key: field.parsed(parsers[key]) for key, field in value.fields(parsers).items()})


def _final(value: Value) -> Final | None:
    if not value.is_mapping:
        chosen = value.parsed(partial(parse_choice, [*_FINAL_FORMATS, "none"]))
        return None if chosen == "none" else Final(chosen)
    parsers: dict[str, Callable[[str], Any]] = {
        "format": partial(parse_choice, _FINAL_FORMATS),
        "matches": SETTINGS["matches"],
        "partners": partial(parse_choice, ("same", "mixed")),
        "rounds": SETTINGS["rounds"],
        "house": parse_switch,
    }
    final: Final = _section(Final, parsers, value)
    if final.rounds and final.format != "swiss":
        raise value.error("`rounds` is for `format: swiss` only")
    if final.partners == "mixed" and final.format != "round-robin":
        raise value.error("mixed partners need `format: round-robin`")
    return final


def _plain(parse: Callable[[str], Any]) -> Callable[[Value], Any]:
    return lambda value: value.parsed(parse)


_READERS: dict[str, Callable[[Value], Any]] = {
    "join_code": _plain(parse_name),
    "anonymous": _plain(parse_switch),
    "closes": _plain(_parse_time),
    "quota": partial(
        _section, Quota, {"uploads": within(parse_count, 1, 10_000), "challenges": within(parse_count, 0, 10_000)}
    ),
    "final": _final,
    "anchor": _plain(parse_name),
    "precision": _plain(within(parse_count, 1, 1000)),
    "upload_size": _plain(within(parse_size, 1 << 10, 1 << 40, show_size)),
    "tables": partial(
        _section,
        Tables,
        {"at_once": within(parse_count, 0, 100), "idle_time": within(parse_duration, 1.0, 86_400.0, show_duration)},
    ),
}
