"""The ways in which a snapshot might be run, and the choice between them.

Most entries have one. Otherwise each is started in turn, and the one that answers `hello` is the bot.
"""

import logging
import re
import shlex
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from arena.entrants.manifest import MANIFEST, Recipe, is_manifest, read_manifest
from arena.entrants.other_languages import language_advice
from arena.entrants.programs import (
    SOURCE_SUFFIXES,
    Program,
    SourceFile,
    conventional_file,
    ranked_programs,
    read_source,
    survey,
)
from arena.entrants.recipes import recipe_for, script_recipe, without_forking
from arena.entrants.sizes import MAX_SIZE
from arena.entrants.snapshots import check_unpacked_size
from arena.errors import InputError
from arena.referee.pool import Unstartable

MAX_TRIED = 6
_MAIN = Path("main.py")
# Not the ways in which a training script fails here: it ends, prints, runs on, or tries to save something.
_SIGNS_OF_A_BROKEN_BOT = ("build", "error")
_BUILD_TOOLS = re.compile(r"(?:\./)?(?:npm|npx|yarn|mvnw?|gradlew?|make|cargo|go)")
_JAVA_BUILD_TOOLS = re.compile(r"\b(?:mvnw?|gradlew?)\b")

log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A file that may be the bot's program, and how to run it."""

    file: Path
    recipe: Recipe
    says_ready: bool = False
    could_answer: bool = False
    """Whether it says so itself or through a helper."""
    uses: frozenset[Path] = frozenset()


Ranks = list[list[Candidate]]
"""Likeliest first. Those in one list look equally likely."""


def candidates_in(folder: Path, label: str, max_size: int = MAX_SIZE) -> Ranks:
    """The ways to run a snapshot. Raises `InputError`, naming `label`, if its files are not a bot or hold several.

    A bot.yaml decides alone. One that was saved under a similar name, such as bot.yml, may be the bot's own settings,
    so it comes after a bot.* or main.* that it does not mention.
    """
    if (folder / MANIFEST).is_file():
        return _declared(folder, Path(MANIFEST), read_manifest(folder / MANIFEST, label))
    files = survey(folder)
    main = conventional_file(folder)
    conventional = Candidate(main.path, recipe_for(folder, main, files)) if main else None
    for file in sorted(path for path in folder.iterdir() if is_manifest(path) and path.is_file()):
        try:
            declared = _declared(folder, Path(file.name), read_manifest(file, label))
        except InputError as error:
            if not conventional and "run:" in read_source(file):
                raise
            log.warning("%s is not used: %s", file.name, error)  # it may be the bot's own settings
            continue
        if not conventional:
            return declared
        if conventional.file.name in re.findall(r"[\w.-]+", read_source(file)):
            return [*declared, [conventional]]
        return [[conventional], *declared]
    ranks = _found(folder, files)
    if conventional:
        return _starting_with(folder, conventional, ranks)
    _check_found(folder, files, ranks, label)
    if ranks[0][0].file.suffix.lower() == ".jar":
        check_unpacked_size(folder / ranks[0][0].file, max_size)
    return _launcher_of(folder, ranks[0][0]) + ranks


def through_runner(runner: Path, folder: Path, ranks: Ranks) -> Ranks:
    """The candidates in a game whose Python bots are functions, which its `runner` calls.

    An entry with a manifest, in another language, or that answers `hello` itself needs no runner.
    """
    likeliest = ranks[0][0].file
    main = _MAIN if (folder / _MAIN).is_file() else likeliest
    if is_manifest(likeliest) or main.suffix.lower() != ".py":
        return ranks
    alone = [[each] for rank in ranks for each in rank if each.file == main and each.could_answer]
    return [*alone, [Candidate(main, Recipe(("python", "-P", str(runner), f"./{main}")))]]


def choose(ranks: Ranks, failure_of: Callable[[Recipe], Unstartable | None], label: str) -> Recipe | Unstartable:
    """The recipe that answers `hello`, or why none does. `failure_of` builds and starts one, and says why it failed."""
    failures: list[tuple[Candidate, Unstartable]] = []
    broken: list[Candidate] = []
    for rank in ranks:
        # A bot that is broken must show its error, and not give way to an old copy or a sparring partner.
        working = []
        for candidate in [each for each in rank if all(_is_related(each, bot) for bot in broken)]:
            if len(failures) >= MAX_TRIED:
                break
            if not (failure := failure_of(candidate.recipe)):
                working.append(candidate)
                continue
            failures.append((candidate, failure))
            if candidate.says_ready or (candidate.could_answer and failure.cause in _SIGNS_OF_A_BROKEN_BOT):
                broken.append(candidate)
        if not working:
            continue
        rivals = _outermost(working + [each for each in broken if each in rank])
        if len(rivals) > 1:
            return Unstartable(_doubt(label, rivals), "")
        last = ranks[-1][0].file
        if is_manifest(last) and last != working[0].file:
            log.warning("%s runs %s. To use its %s instead, name it %s", label, working[0].file, last, MANIFEST)
        return working[0].recipe
    return _likeliest_failure(ranks, failures, broken)


def _likeliest_failure(
    ranks: Ranks, failures: list[tuple[Candidate, Unstartable]], broken: list[Candidate]
) -> Unstartable:
    """When no candidate answers, the failure of the one that looks most like the bot."""
    if broken:
        likeliest = next((each for each in broken if each.says_ready), broken[0])
    else:
        likeliest, _ = failures[-1]
    # A launcher is tried as it is and then without forking, and the second error says more.
    reason, text, cause = [failure for each, failure in failures if each.file == likeliest.file][-1]
    others = [each for rank in ranks for each in rank if each.file != likeliest.file]
    if others and not is_manifest(likeliest.file) and not is_manifest(others[0].file):
        reason = f"{reason}. That was {likeliest.file}; if {others[0].file} is the bot, add {_settling(others[0])}"
    return Unstartable(reason, text, cause)


def _found(folder: Path, files: list[SourceFile]) -> Ranks:
    def candidate(program: Program) -> Candidate:
        file = program.file
        return Candidate(
            file.path, recipe_for(folder, file, files), file.says_ready, program.could_answer, program.uses
        )

    runnable = [file for file in files if _is_runnable(folder / file.path)]
    return [list(map(candidate, rank)) for rank in ranked_programs(runnable, MAX_TRIED)]


def _starting_with(folder: Path, conventional: Candidate, ranks: Ranks) -> Ranks:
    """The conventional file, and then the programs that may stand in for it if it does not answer."""
    first = next((each for rank in ranks for each in rank if each.file == conventional.file), conventional)
    ordered = _launched(folder, first)
    for rank in ranks:
        others = [each for each in rank if each.file != first.file]
        if first.says_ready:
            others = [each for each in others if _is_related(each, first)]
        if others:
            ordered.append(others)
    return ordered


def _check_found(folder: Path, files: list[SourceFile], ranks: Ranks, label: str) -> None:
    """Refuse files that hold no program, or several that trying would not tell apart."""
    if not ranks:
        if not any(folder.iterdir()):
            raise InputError(f"{label} is not a bot: it is empty")
        raise InputError(language_advice(folder) or _no_program(label, [file.path for file in files]))
    best = _outermost(ranks[0])
    # Programs that take their answer from one helper, such as a bot and its training script, are told apart by trying.
    if len(best) > 1 and (best[0].says_ready or not any(file.says_ready for file in files)):
        raise InputError(_doubt(label, best))


def _is_runnable(file: Path) -> bool:
    """False for a jar without a main class, which is a library."""
    if file.suffix.lower() != ".jar":
        return True
    try:
        with zipfile.ZipFile(file) as jar, jar.open("META-INF/MANIFEST.MF") as manifest:
            return b"main-class:" in manifest.read(1 << 20).lower()
    except Exception:  # no manifest, or any kind of damage
        return False


def _declared(folder: Path, manifest: Path, recipe: Recipe) -> Ranks:
    """A manifest's candidates. A source file that `run:` names alone is built and run as if it were the only one."""
    # `npm start` and `cargo run` would start a second process, and Maven and Gradle would download their plugins.
    if _BUILD_TOOLS.fullmatch(recipe.run[0]) or _JAVA_BUILD_TOOLS.search(" ".join(recipe.build)):
        named = [
            [each._replace(recipe=replace(each.recipe, name=recipe.name)) for each in rank]
            for rank in _found(folder, survey(folder))
        ]
        if named:
            return named
    files = survey(folder) if Path(recipe.run[0]).suffix.lower() in SOURCE_SUFFIXES and not recipe.build else []
    main = next((file for file in files if file.path == Path(recipe.run[0])), None)
    if main is None or main.text.startswith("#!"):
        return _launched(folder, Candidate(manifest, recipe))
    found = recipe_for(folder, main, files)
    return [[Candidate(manifest, Recipe(found.run + recipe.run[1:], found.build, recipe.name))]]


def _launched(folder: Path, candidate: Candidate) -> Ranks:
    """The candidate as it is and, if it is a shell script, as it can run without starting a process."""
    rewritten = without_forking(folder, candidate.recipe)
    if rewritten is None:
        return [[candidate]]
    return [[candidate], [Candidate(candidate.file, rewritten)]]


def _launcher_of(folder: Path, bot: Candidate) -> Ranks:
    """The run.sh that starts this bot, if there is one. It comes first, since it may give the bot arguments."""
    script = Path("run.sh")
    if bot.recipe.build or bot.file == script or bot.file.name not in read_source(folder / script):
        return []
    return _launched(folder, Candidate(script, script_recipe(folder, script)))


def _is_related(one: Candidate, other: Candidate) -> bool:
    return one.file == other.file or other.file in one.uses or (one.file in other.uses and not other.says_ready)


def _outermost(candidates: list[Candidate]) -> list[Candidate]:
    """Without those that another of them imports."""
    return [each for each in candidates if not any(each.file in other.uses for other in candidates)] or candidates


def _doubt(label: str, candidates: list[Candidate]) -> str:
    names = ", ".join(str(each.file) for each in candidates[:4])
    return f"{label} holds several programs ({names}). To choose one, add {_settling(candidates[0])}"


def _settling(candidate: Candidate) -> str:
    """What an author must add to choose this candidate."""
    words = candidate.recipe.run
    if candidate.recipe.build or "-m" in words:
        words = (str(candidate.file),)
    return f"a {MANIFEST} with the line `run: {shlex.join(words)}`"


def _no_program(label: str, files: list[Path]) -> str:
    if jars := [file for file in files if file.suffix.lower() == ".jar"]:
        return f"{jars[0]} names no main class: add a {MANIFEST} with the line `run: java -cp {jars[0]} YourClass`"
    if files:
        return f"{label} has no main function in {', '.join(map(str, files[:4]))}"
    return (
        f"{label} is not a bot: expected a Python, JavaScript, C, C++, Java, Rust or Go file, a notebook, a jar or an "
        "executable, or a folder or a zip or tar archive that holds one"
    )
