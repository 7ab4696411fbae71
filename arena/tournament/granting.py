"""Reading what an item of `bots` grants its bot. Nothing else makes a grant that is acted on."""

import re
from collections.abc import Iterable, Mapping

from arena.entrants.sources import Source
from arena.errors import InputError
from arena.referee.grants import Grant
from arena.referee.secrets import missing_variables
from arena.tournament import values
from arena.units import parse_switch
from arena.yamlfile import Value

GRANT_KEYS = ("trusted", "env", "limits", "at_once")
_SET_BY_THE_ARENA = ("HOME", "TMPDIR", "PYTHONPATH")


def read_grant(fields: Mapping[str, Value]) -> Grant:
    limits = fields["limits"].fields(values.LIMITS) if "limits" in fields else {}
    return Grant(
        trusted="trusted" in fields and fields["trusted"].parsed(parse_switch),
        env=_variables(fields["env"]) if "env" in fields else (),
        limits=tuple((name, limits[name].parsed(parse)) for name, parse in values.LIMITS.items() if name in limits),
    )


def read_at_once(fields: Mapping[str, Value], grant: Grant) -> int | None:
    if "at_once" not in fields:
        return None
    if not grant.trusted:
        raise fields["at_once"].error("this is for a bot with `trusted: true`, since no other can call a service")
    return int(fields["at_once"].parsed(values.SETTINGS["jobs"]))


def _variables(value: Value) -> tuple[str, ...]:
    items = value.items() if value.is_list else [value]
    for item in items:
        # The message quotes nothing, since a wrong item is most likely a secret that was pasted here.
        if item.is_mapping or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", item.text()):
            raise InputError(
                f"{item.place}: list only the variables' names, as in `env: [OPENAI_API_KEY]`, "
                "and set their values in your shell"
            )
        if item.text() in _SET_BY_THE_ARENA:
            raise item.error(f"the arena sets {item.text()} for each bot itself")
    return tuple(sorted({item.text() for item in items}))


def check_variables(bots: Iterable[Source]) -> None:
    """Refuse to begin unless every variable that a bot is to get is set."""
    for bot in bots:
        if missing := missing_variables(bot.grant.env):
            name = missing[0]
            raise InputError(
                f"{bot.name or bot.default_name} is to get the environment variable {name}, which is not set or is "
                f"empty: set it first, as with `export {name}=…`"
            )
