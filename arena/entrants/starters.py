"""Writing a starter bot."""

import shlex
from pathlib import Path

from arena.entrants.house import BOTS_FOLDER, HOUSE_BOTS
from arena.entrants.sources import path_source
from arena.entrants.submissions import name_problem
from arena.errors import InputError
from arena.game.hosted import HostedGame

_FILES = {
    "python": "bot.py",
    "javascript": "bot.js",
    "c": "bot.c",
    "java": "Bot.java",
    "rust": "bot.rs",
    "go": "bot.go",
}


def starters_for(game: HostedGame) -> dict[str, Path]:
    """By language."""
    return {
        language: BOTS_FOLDER / "starters" / game.parts.starters / language / file for language, file in _FILES.items()
    }


def write_starter(name: Path, language: str | None, game: HostedGame) -> Path:
    """Return the file written. A suffix on `name` chooses the language too."""
    starters = starters_for(game)
    implied = next((each for each, starter in starters.items() if starter.suffix == name.suffix.lower()), None)
    if implied and language and implied != language:
        raise InputError(f"{name} is the name of a {implied} file, but --lang asks for {language}")
    base = name.with_suffix("") if implied else name
    if problem := name_problem(base.name, HOUSE_BOTS):
        raise InputError(f"{problem}: choose another")
    starter = starters[language or implied or "python"]
    file = base / starter.name if starter.suffix == ".java" else base.with_name(base.name + starter.suffix)
    bot = _bot_path(file)
    if bot.exists() or bot.is_symlink():
        raise InputError(f"{bot} already exists, and is left as it is: choose another name")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as new:
            new.write(starter.read_bytes())
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    return file


def next_steps(file: Path, game: HostedGame, flags: list[str]) -> str:
    """`flags` are those that name the game."""
    path = _bot_path(file)
    bot = shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
    rival, added = list(game.parts.house_bots)[:2][-1], "".join(f" {shlex.quote(flag)}" for flag in flags)
    steps = {
        f"arena check {bot}{added}": "Does it play by the rules?",
        f"arena duel {bot} {rival}{added}": "Is it stronger than a house bot?",
        f"arena submit {bot}{added}": f"Enter it, and keep this version as {path_source(path).default_name}@1",
    }
    width = max(map(len, steps))
    return "\n".join([f"Wrote {file}. Edit it, then:", *(f"  {step:{width}}  # {why}" for step, why in steps.items())])


def _bot_path(file: Path) -> Path:
    """A Java file is named after its class, so its folder carries the bot's name."""
    return file.parent if file.suffix == ".java" else file
