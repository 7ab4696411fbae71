"""From a name such as `halite(players=2)` to the game, with its house bots, its starter and its rules page."""

import re
from pathlib import Path
from typing import Any

from arena.adapters.kaggle import runner
from arena.adapters.kaggle.episode import game_module
from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import library_version
from arena.adapters.kaggle.options import KaggleOptions
from arena.adapters.kaggle.replays import EpisodeStorage, KaggleViewer
from arena.adapters.kaggle.rules import ConnectX, SimultaneousKaggle
from arena.errors import InputError
from arena.game.hosted import HostedGame, Parts
from arena.game.hosting import hosted
from arena.game.house import BOTS_FOLDER, RANDOM, HouseBot
from arena.text import one_line, suggestion

_REFERENCE = re.compile(r"(\w+)\s*(?:\((.*)\))?")
_STARTERS = BOTS_FOLDER / "starters" / "kaggle"


def load_game(reference: str) -> HostedGame:
    name, options = _split(reference)
    rules = (ConnectX if name == "connectx" else SimultaneousKaggle)(reference, name)
    house_bots, starter = _house_bots(name), _STARTERS / f"{name}.py"
    parts = Parts(
        options=KaggleOptions,
        storage=EpisodeStorage,
        house_bots=house_bots,
        quick_house_bots=tuple(house_bots),
        starter=starter if starter.exists() else _STARTERS / "other.py",
        rules_page=_rules_page(rules.environment.specification),
        runner=Path(runner.__file__),
        viewer=KaggleViewer,
        replays=KINDS[name].replays,
        opening=0,  # an agent expects to see its match from the first step
    )
    try:
        return hosted(rules, reference, library_version(), None, parts).configured(None, options)
    except ValueError as error:
        raise InputError(str(error)) from None


def _split(reference: str) -> tuple[str, dict[str, str]]:
    found = _REFERENCE.fullmatch(reference)
    if not found:
        raise InputError(f"'kaggle:{one_line(reference)}' is not like kaggle:connectx or kaggle:halite(players=2)")
    if found[1] not in KINDS:
        raise InputError(
            f"the arena plays no game of Kaggle called '{one_line(found[1])}'; {suggestion(found[1], KINDS)}"
        )
    pairs = (text.partition("=") for text in (found[2] or "").split(",") if text.strip())
    return found[1], {option.strip(): value.strip() for option, _, value in pairs}


def _house_bots(name: str) -> dict[str, HouseBot]:
    """The environment's own agents. Every game has a `random`, so ours stands in where it has none."""
    file, pinned = BOTS_FOLDER / "kaggle_built_in.py", (library_version(), "1")
    built_in = {agent: HouseBot(file, pinned=pinned, args=(name, agent)) for agent in game_module(name).agents}
    return {"random": RANDOM, **built_in}


def _rules_page(specification: Any) -> str:
    fields = [
        f"- `{name}`: {field.get('description', '')}"
        for name, field in specification.observation.items()
        if not field.get("hidden")
    ]
    paragraphs = [
        specification.description,
        "This is a game of kaggle-environments. A bot is a submission as Kaggle takes it: a Python file whose last "
        "function takes the observation and the configuration and returns an action, or an archive with `main.py`.",
        "## The observation",
        "\n".join(fields),
        "## The action",
        specification.action.get("description", ""),
        "## The reward",
        specification.reward.get("description", ""),
    ]
    return "\n\n".join(paragraphs)
