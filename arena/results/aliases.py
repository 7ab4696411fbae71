"""The names that entrants go by in public."""

from __future__ import annotations

import hmac
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from arena.game.house import HOUSE_NAME
from arena.store.reader import Database
from arena.store.records import BotRecord

# Published aliases come from these lists, so they must never change. No word is a common name for a person.
_ADJECTIVES = """
    agile airy alert bold brave breezy brisk calm candid cheery clever cosmic cosy crisp daring deft
    eager fair festive fleet fluent gentle giddy glad hearty humble jaunty jolly keen kindly lively loyal
    lucid lunar mellow mighty nimble plucky polar polite proud quick quiet rapid regal rustic shiny silent
    sleek snowy solar spry steady sturdy subtle tidy upbeat vivid wily windy witty woolly zany zesty
""".split()  # noqa: SIM905
_ANIMALS = """
    alpaca badger beaver beetle bison camel cobra condor coyote dingo donkey egret ferret gecko gerbil gibbon
    gopher grouse hornet ibex iguana impala jackal koala lemur lizard llama lynx macaw magpie marmot mole
    moose moth newt ocelot okapi orca osprey otter oyster panda parrot pelican penguin puffin puma quokka
    quail rabbit shrew skink sloth squid stoat tapir toucan trout turtle viper walrus weasel wombat zebra
""".split()  # noqa: SIM905


class Alias(NamedTuple):
    bot: str
    alias: str


def aliases(database: Database, others: Iterable[str] = ()) -> dict[str, str]:
    """The alias of each bot's name, such as `brisk-otter-417`, and of `others` that have not entered.

    It follows from the name and the folder's secret seed. House bots keep their names. If two names draw the same
    alias, the one that entered first keeps it, so a late entry changes nobody's.
    """
    settings, bots = database.settings, sorted(database.bots.values(), key=lambda bot: bot.id)
    entrants = dict.fromkeys(bot.name for bot in bots if not is_house(bot) and bot.name not in settings.house)
    chosen = {bot.name: bot.name for bot in bots if bot.name not in entrants}
    taken, entered_as = set(chosen), {bot.name: bot.entered_as for bot in bots}
    for name in (*entrants, *others):
        if name not in chosen:
            seed = settings.alias_seed or settings.seed
            drawn = (_draw(seed, entered_as.get(name, name), attempt) for attempt in itertools.count())
            chosen[name] = next(alias for alias in drawn if alias not in taken)
            taken.add(chosen[name])
    return chosen


def is_house(bot: BotRecord) -> bool:
    """Whether it comes with the arena or the game. Its source is its name, and any other bot's is a path."""
    return bool(re.fullmatch(rf"{HOUSE_NAME}(?:@\d+)?", bot.source))


def _draw(seed: str, name: str, attempt: int) -> str:
    message = f"alias\n{attempt}\n{name}".encode(errors="surrogatepass")
    number = int.from_bytes(hmac.digest(seed.encode(), message, "sha256"))
    number, adjective = divmod(number, len(_ADJECTIVES))
    number, animal = divmod(number, len(_ANIMALS))
    return f"{_ADJECTIVES[adjective]}-{_ANIMALS[animal]}-{100 + number % 900}"
