"""Starting an entry through its game's runner, in a game whose Python bots are functions that something must call."""

from pathlib import Path

from arena.entrants.candidates import Candidate, Ranks
from arena.entrants.manifest import Recipe, is_manifest

_MAIN = Path("main.py")


def through_runner(runner: Path, folder: Path, ranks: Ranks) -> Ranks:
    """In place of `ranks`. An entry with a manifest, in another language, or that answers `hello` needs none."""
    likeliest = ranks[0][0].file
    main = _MAIN if (folder / _MAIN).is_file() else likeliest
    if is_manifest(likeliest) or main.suffix.lower() != ".py":
        return ranks
    alone = [[each] for rank in ranks for each in rank if each.file == main and each.could_answer]
    return [*alone, [Candidate(main, Recipe(("python", "-P", str(runner), f"./{main}")))]]
