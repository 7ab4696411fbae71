"""Making `Scopa-v0` known to Gymnasium.

`gymnasium.make("arena.env:Scopa-v0")` counts on the import of `arena.env` to register it, whichever of the two
packages was imported first.
"""

import os


def register_with_gymnasium() -> None:
    if os.environ.get("SCOPA_ARENA_BOT"):
        return  # a bot cannot make the environment, and importing Gymnasium would slow its start
    try:
        import gymnasium
    except ImportError:
        return  # it is an optional extra
    if "Scopa-v0" not in gymnasium.registry:
        gymnasium.register("Scopa-v0", "arena.env.gymnasium_env:ScopaEnv")
