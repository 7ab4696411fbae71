"""Writing a starter bot."""

import io
import shlex
import zipfile
from functools import lru_cache
from pathlib import Path

from arena.entrants.programs import LANGUAGE_OF, conventional_file
from arena.entrants.sample_turn import with_sample_turn
from arena.entrants.sources import path_source
from arena.entrants.submissions import name_problem
from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.game.house import BOTS_FOLDER

_ANY_GAME = BOTS_FOLDER / "starters" / "any"
_FILES = {
    "python": "bot.py",
    "javascript": "bot.js",
    "c": "bot.c",
    "java": "Bot.java",
    "rust": "bot.rs",
    "go": "bot.go",
}


def starters_for(game: HostedGame) -> dict[str, Path]:
    """A file or a folder for each language. The first is the usual one."""
    folder, own = game.parts.starters or _ANY_GAME, game.parts.starter
    starters = {language: folder / language / file for language, file in _FILES.items()}
    if own is None:
        return starters
    language = _language_of(own)
    starters.pop(language)
    return {language: own, **starters}


def _language_of(starter: Path) -> str:
    if not starter.is_dir():
        return LANGUAGE_OF[starter.suffix]
    if (main := conventional_file(starter)) and main.language:
        return main.language
    languages = [LANGUAGE_OF[file.suffix] for file in sorted(starter.rglob("*")) if file.suffix in LANGUAGE_OF]
    return max(languages, key=languages.count, default="python")


def _content(file: Path, game: HostedGame) -> bytes:
    """A starter's text. One for any game does not know this one, so it is given a turn of it to show."""
    if file.is_relative_to(_ANY_GAME):
        return with_sample_turn(file.read_text("utf-8"), game, "#" if file.suffix == ".py" else "//").encode()
    return file.read_bytes()


def _files_in(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file()}


@lru_cache(len(_FILES))  # anyone may ask a site for it, and a sample turn runs the game
def starter_to_download(game: HostedGame, language: str) -> tuple[str, bytes]:
    """A file's name and content. A folder comes as a zip."""
    starter = starters_for(game)[language]
    if not starter.is_dir():
        return starter.name, _content(starter, game)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in _files_in(starter).items():
            archive.writestr(f"{starter.name}/{file.as_posix()}", content)
    return f"{starter.name}.zip", packed.getvalue()


def write_starter(name: Path, language: str | None, game: HostedGame) -> Path:
    """Return the file or folder written. A suffix on `name` chooses the language too."""
    implied = next((each for each, file in _FILES.items() if Path(file).suffix == name.suffix.lower()), None)
    if implied and language and implied != language:
        raise InputError(f"{name} is the name of a {implied} file, but --lang asks for {language}")
    base = name.with_suffix("") if implied else name
    if problem := name_problem(base.name, game.parts.house_bots):
        raise InputError(f"{problem}: choose another")
    starters = starters_for(game)
    starter = starters[language or implied or next(iter(starters))]
    if starter.is_dir():
        written = base
        files = {base / file: content for file, content in _files_in(starter).items()}
    else:
        written = base / starter.name if starter.suffix == ".java" else base.with_name(base.name + starter.suffix)
        files = {written: _content(starter, game)}
    bot = _bot_path(written)
    if bot.exists() or bot.is_symlink():
        raise InputError(f"{bot} already exists, and is left as it is: choose another name")
    try:
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as new:
                new.write(content)
    except OSError as error:
        raise InputError(f"cannot write {written}: {error.strerror}") from None
    return written


def next_steps(file: Path, game: HostedGame, flags: list[str]) -> str:
    """What `arena new` says once it has written the file. `flags` are those that name the game."""
    path = _bot_path(file)
    bot = shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
    house_bots = list(game.parts.house_bots)
    rival = house_bots[1] if len(house_bots) > 1 else house_bots[0]  # the first plays at random
    added = "".join(f" {shlex.quote(flag)}" for flag in flags)
    steps = {
        f"arena check {bot}{added}": "Does it play by the rules?",
        f"arena duel {bot} {rival}{added}": "Is it stronger than a house bot?",
        f"arena submit {bot}{added}": f"Enter it, and keep this version as {path_source(path).default_name}@1",
    }
    width = max(map(len, steps))
    return "\n".join([f"Wrote {file}. Edit it, then:", *(f"  {step:{width}}  # {why}" for step, why in steps.items())])


def _bot_path(file: Path) -> Path:
    """What to give the commands. A Java file is named after its class, so its folder carries the bot's name."""
    return file.parent if file.suffix == ".java" else file
