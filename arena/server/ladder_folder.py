"""Beginning or resuming a ladder's results, and the bots' logs beside them."""

import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.roster import enter_all
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import InputError
from arena.files.atomic import write_private
from arena.files.permissions import make_private_folder
from arena.game.reloading import SentGame
from arena.server.contest import Contest
from arena.store.opening import FILE_NAME
from arena.store.reader import Database
from arena.store.records import LADDER, Settings
from arena.store.writer import Entry, Writer
from arena.text import slug, suggestion
from arena.tournament.resuming import check_conditions


def enter_house(workspace: Workspace, folder: Path, contest: Contest, store: Writer | None) -> list[Entrant]:
    private = [folder, *([contest.file] if contest.file else [])]
    game_folder = [Path(contest.game.folder)] if contest.game.folder else []
    workspace.keep_private([*private, *game_folder, *(bot.path for bot in contest.house if not bot.is_house)])
    house = store.settings.house if store and store.settings else ()
    stored = [bot for bot in store.bots() if bot.active and bot.name in house] if store else []
    origins = {bot.name: bot.source for bot in stored}
    entrants = enter_all(workspace, contest.house, private, origins, contest.limits.entry_size)
    for entrant in entrants:
        if entrant.defect:
            raise InputError(f"the house's {entrant.name} cannot play: {entrant.defect}")
    return entrants


def house_entries(contest: Contest, entrants: Sequence[Entrant]) -> list[Entry]:
    return [
        Entry(entrant.name, entrant.version, source.origin, entrant.args)
        for entrant, source in zip(entrants, contest.house, strict=True)
    ]


def settings_for(folder: Path, contest: Contest, house: Sequence[str], stored: Settings | None) -> Settings:
    """The ladder's settings. It refuses to go on under other conditions than the `stored` ones."""
    if contest.anchor and contest.anchor not in house:
        raise InputError(
            f"{contest.file}, anchor: '{contest.anchor}' is not among the bots; {suggestion(contest.anchor, house)}"
        )
    kept = stored.anchor if stored and stored.anchor in house else None
    settings = Settings(
        name=contest.name,
        seed=contest.seed or (stored.seed if stored else secrets.token_hex(16)),
        protection="sandbox",
        format=LADDER,
        matches=contest.matches,
        game=contest.game.record,
        rules=contest.game.options,
        opening=contest.game.opening,
        limits=contest.limits,
        house=tuple(house),
        anchor=contest.anchor or kept or house[len(house) // 2],
        precision=contest.precision,
    )
    if stored:
        check_conditions(stored, settings, folder)
    return settings


def house_names(folder: Path) -> tuple[str, ...]:
    """The names of the contest's own bots. Empty before the server's first start."""
    if not (folder / FILE_NAME).exists():
        return ()
    with Database.open(folder, allow_damage=True) as database:
        return database.settings.house


def with_stored_opening(contest: Contest, folder: Path) -> Contest:
    """A game that is ranked by score has no opening by default, but a ladder that began with one goes on with it."""
    game = contest.game.load()
    if contest.is_opening_chosen or not game.is_ranked_by_score:
        return contest
    try:
        with Database.open(folder, allow_damage=True) as database:
            opening = database.settings.opening
    except InputError:  # there are no results yet, or the matches' process will say what is wrong with them
        return contest
    return replace(contest, game=SentGame.of(game.with_opening(opening)))


def log_path(folder: Path, name: str, version: str) -> Path:
    return folder / "logs" / f"{slug(name)}-{hashlib.sha256(name.encode()).hexdigest()[:12]}-{version}.log"


def match_log_path(folder: Path, match: str) -> Path:
    """What the challenger's bot logged in one match of a challenge."""
    return folder / "logs" / f"match-{match}.log"


def add_to_log(path: Path, text: str, kept: int) -> None:
    """Append to a log, of which only the last `kept` bytes stay."""
    make_private_folder(path.parent)
    earlier = path.read_bytes() if path.exists() else b""
    write_private(path, (earlier + text.encode())[-kept:])
