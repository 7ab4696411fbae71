"""The bots that fill an environment's other seats. They run in this process, with no sandbox and no clock."""

import runpy
import shlex

from arena.entrants.sources import find_house_bot
from arena.errors import InputError
from arena.game.finding import find_game
from arena.scopa import Rules
from arena.sdk.bot import Player
from arena.text import suggestion


def player_for(bot: Player | str, rules: Rules) -> Player:
    """A function or a subclass of `Bot` as it is, or the house bot of this name with any arguments."""
    if callable(bot):
        return bot
    if not isinstance(bot, str):
        raise TypeError(f"a bot is a house bot's name, a function of a view or a subclass of Bot, not {bot!r}")
    name, *arguments = shlex.split(bot) or [""]
    game = find_game()
    try:
        source = find_house_bot(name, game)
        if source is None:
            raise InputError(f"{name!r} is not a house bot; {suggestion(name, game.parts.house_bots)}")
        script = runpy.run_path(str(source.path))
    except InputError as error:
        raise ValueError(str(error)) from None
    if arguments and "player" not in script:
        raise ValueError(f"{name} takes no arguments")
    try:
        player: Player = script["player"](arguments) if "player" in script else script["play"]
    except SystemExit:  # argparse has printed the reason
        raise ValueError(f"{name} does not take the arguments {shlex.join(arguments)}") from None
    return player
