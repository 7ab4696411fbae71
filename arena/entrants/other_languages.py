"""Languages that the arena does not build by itself, and how a bot in each can get in."""

from pathlib import Path

from arena.entrants.manifest import MANIFEST
from arena.entrants.programs import own_paths, read_source, says_ready

_INTERPRETED = {
    ".rb": ("Ruby", "ruby"),
    ".php": ("PHP", "php"),
    ".pl": ("Perl", "perl"),
    ".lua": ("Lua", "lua"),
    ".r": ("R", "Rscript"),
    ".jl": ("Julia", "julia"),
}
_EXECUTABLE = "build a Linux executable that needs no runtime, and hand that in"
_COMPILED = {
    ".kt": ("Kotlin", "build a jar with `kotlinc *.kt -include-runtime -d bot.jar`, and hand that in"),
    ".scala": ("Scala", "build a jar that holds Scala's library too, and hand that in"),
    ".ts": ("TypeScript", "compile it with `npx tsc`, and hand in the JavaScript"),
    ".mts": ("TypeScript", "compile it with `npx tsc`, and hand in the JavaScript"),
    ".cs": ("C#", "build a Linux executable with `dotnet publish -r linux-x64 -p:PublishAot=true`, and hand that in"),
    ".fs": ("F#", _EXECUTABLE),
    ".hs": ("Haskell", _EXECUTABLE),
    ".ml": ("OCaml", _EXECUTABLE),
    ".swift": ("Swift", _EXECUTABLE),
    ".dart": ("Dart", _EXECUTABLE),
    ".zig": ("Zig", _EXECUTABLE),
    ".nim": ("Nim", _EXECUTABLE),
    ".pas": ("Pascal", _EXECUTABLE),
}


def language_advice(folder: Path, *, only_if_ready: bool = False) -> str | None:
    """How the likeliest file in such a language can get in. With `only_if_ready`, it must seem to answer `hello`."""
    paths = [path for path in own_paths(folder) if path.suffix.lower() in _INTERPRETED | _COMPILED]
    answering = [path for path in paths if says_ready(read_source(folder / path))]
    likely = answering if answering or only_if_ready else paths
    if not likely:
        return None
    path = min(likely, key=lambda path: len(path.parts))
    if (suffix := path.suffix.lower()) in _COMPILED:
        language, way_in = _COMPILED[suffix]
    else:
        language, program = _INTERPRETED[suffix]
        way_in = f"put it in a folder with a {MANIFEST} that says `run: {program} {path}`"
    return f"{path} is {language}, which the arena does not run by itself: {way_in}"
