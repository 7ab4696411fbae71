"""The referee's speed, memory and storage, with the sandbox, the clock, validation and the store all on.

Run it on an idle Linux machine. Name some of the parts to run only those.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from timing import TRIVIAL_BOT, bare_round_trip, show, spread, time_arena

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.game.finding import find_game
from arena.referee.limits import Limits
from arena.sandbox.command import Command
from arena.store.opening import FILE_NAME
from arena.store.reader import Database
from arena.store.records import Fixture
from arena.workers.batches import Batch, BatchPlayer

BRISCOLA = str(Path(__file__).parents[1] / "examples" / "briscola" / "briscola.py")
COUNTING = Path(__file__).with_name("counting.py")
TRIALS = 5
"""A virtual machine's speed drifts by a third within minutes."""


def run(out: Path, bot: object, matches: object, jobs: int, *flags: object) -> tuple[float, float, int]:
    """A whole `arena run`'s seconds, peak megabytes and moves."""
    shutil.rmtree(out, ignore_errors=True)
    cost = time_arena("run", bot, bot, "--matches", matches, "--jobs", jobs, "--seed", 1, "--out", out, *flags)
    with Database.open(out) as database:
        assert not any(database.matches(faults_only=True))
        return *cost, sum(moves for bot in database.bots for _, moves in database.think_times(bot))


def moves(scratch: Path) -> None:
    run(scratch / "out", TRIVIAL_BOT, 2, 1)  # builds the bot, and matplotlib's list of fonts
    for label, bot in (("trivial C bot", TRIVIAL_BOT), ("the SDK's `random`", "random")):
        costs, bares, ratios, gains = zip(*(_move_trial(scratch, bot) for _ in range(TRIALS)), strict=True)
        cost, bare = (f"{statistics.median(seconds) * 1e6:.1f} µs" for seconds in (costs, bares))
        show(f"A move, {label}, against the round trip", f"{spread(ratios)}: {cost} and {bare}")
        show(f"Two jobs against one, {label}", spread(gains))


def _move_trial(scratch: Path, bot: object) -> tuple[float, float, float, float]:
    """Seconds a move, seconds a bare round trip, their ratio, and what a second job gains."""
    before = bare_round_trip(scratch)
    alone, _, count = run(scratch / "out", bot, 2000, 1)
    bare = (before + bare_round_trip(scratch)) / 2
    together, _, _ = run(scratch / "out", bot, 2000, 2)
    return alone / count, bare, alone / count / bare, alone / together


def games(scratch: Path) -> None:
    cases = {
        "a trivial game in plain Python, 2 sides": (4000, "--game", COUNTING),
        "the same with 4 sides": (4000, "--game", COUNTING, "--option", "players=4"),
        "Briscola, in plain Python": (4000, "--game", BRISCOLA),
        "OpenSpiel's Connect Four": (8000, "--game", "openspiel:connect_four"),
    }
    for label, (matches, *flags) in cases.items():
        bare = bare_round_trip(scratch)
        seconds, _, count = run(scratch / "out", TRIVIAL_BOT, matches, 1, *flags)
        cost, bare = seconds / count, (bare + bare_round_trip(scratch)) / 2
        show(f"A move, trivial C bot, {label}", f"{cost * 1e6:.0f} µs, or {cost / bare:.1f} round trips")


def growth(scratch: Path) -> None:
    out = scratch / "out"
    small, large = (run(out, TRIVIAL_BOT, matches, 2)[1] for matches in (2000, 20_000))
    result = f"{small:.0f} MB and {large:.0f} MB, {large / small:.2f} times"
    show("Peak memory of `run`, 2,000 and 20,000 matches", result)
    show("Storage, those 20,000 matches", f"{(out / FILE_NAME).stat().st_size / 20_000:.0f} bytes a match")


def start_up(scratch: Path) -> None:
    seconds = statistics.median(time_arena("--help").seconds for _ in range(15))
    show("`arena --help`", f"{seconds * 1000:.0f} ms")


def sandbox(scratch: Path) -> None:
    """Confined against not, turn about, so that a drifting machine affects both alike."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        sides = []
        for confined in (True, False):
            workspace = stack.enter_context(Workspace(confined=confined))
            program = workspace.prepare(workspace.enter(find_bot(str(TRIVIAL_BOT))), Limits(), find_game().hello())
            assert isinstance(program, Command)
            player = BatchPlayer(find_game(), Limits(), {1: program, 2: program}, confined=confined, sharing=1)
            sides.append((program, stack.enter_context(closing(player))))
        starts = [[_start_seconds(*side) for side in sides] for _ in range(100)]
        steps = [[_move_seconds(player) for _, player in sides] for _ in range(30)]
    for what, trials, unit, scale in (("start", starts, "ms", 1e3), ("move", steps, "µs", 1e6)):
        added = statistics.median(inside - outside for inside, outside in trials)
        show(f"What the sandbox adds to a {what}", f"{added * scale:.1f} {unit}")


def _start_seconds(program: Command, player: BatchPlayer) -> float:
    start = time.perf_counter()
    with closing(player.launcher.start(program)) as process:
        os.write(process.stdin, b'{"type":"hello"}\n')
        os.read(process.stdout, 100)
        seconds = time.perf_counter() - start
        process.end()
    return seconds


def _move_seconds(player: BatchPlayer) -> float:
    fixtures = [Fixture(number, (1, 2), number, 1) for number in range(5)]
    result = player.play(Batch(fixtures, [os.urandom(16) for _ in fixtures], 60))
    return result.seconds / (40 * sum(pair.units for pair in result.rotations))


PARTS = {part.__name__: part for part in (moves, games, sandbox, start_up, growth)}

if __name__ == "__main__":
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(folder))
