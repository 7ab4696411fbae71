"""What a Dask task and a stored pair cost the director, and so how many cores it can feed."""

import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from distributed import LocalCluster
from timing import TRIVIAL_BOT, show

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.game.finding import find_game
from arena.store.records import Fixture, Settings
from arena.store.writer import Entry, open_writer
from arena.workers.batches import Batch, BatchResult
from arena.workers.cluster import ClusterWorkers, connect


def play(workers: ClusterWorkers, first: int, pairs: int) -> BatchResult:
    fixtures = [Fixture(number, (1, 2), number, 1) for number in range(first, first + pairs)]
    while not workers.has_room():
        workers.collect(0.1)
    workers.submit(Batch(fixtures, [os.urandom(32) for _ in fixtures], 60))
    while not (results := workers.collect(1)):
        pass
    assert results[0].failure is None
    return results[0]


def main(scratch: Path, address: str) -> None:
    settings = Settings(name="benchmark", seed="1", protection="sandbox")
    with Workspace(confined=False) as workspace, connect(address) as client, open_writer(scratch) as writer:
        writer.begin(settings, [Entry(name, "", "", ()) for name in "ab"], new_schedule=True)
        bot = workspace.enter(find_bot(str(TRIVIAL_BOT)))
        with closing(ClusterWorkers(client, find_game(), settings, {1: bot, 2: bot}, workspace)) as workers:
            play(workers, 0, 1)
            tasks, pairs, playing = [], [], []
            for number in range(1, 101):
                before = time.process_time()
                result = play(workers, 1000 * number, 1 if number % 10 else 100)
                if len(result.rotations) == 1:
                    tasks.append(time.process_time() - before)
                    continue
                before = time.process_time()
                writer.add(result.rotations, {bot: usage.think_times for bot, usage in result.usage.items()})
                pairs.append((time.process_time() - before) / 100)
                playing.append(result.seconds / 100)
    task, pair, pair_seconds = map(statistics.median, (tasks, pairs, playing))
    print("| Measure | Result | |\n|---|---|---|")
    show("CPU time per task, director and scheduler together", f"{task * 1000:.1f} ms")
    show("CPU time to store a pair", f"{pair * 1e6:.0f} µs")
    for label, seconds in (("trivial C bots", pair_seconds), ("bots that think 50 ms", 0.05 * 560)):
        load = task / max(seconds, ClusterWorkers.batch_seconds) + pair / seconds
        show(f"Cores fed, {label} ({seconds:.3g} s a pair)", f"{1 / load:,.0f}")


if __name__ == "__main__":
    # The scheduler runs in this process, so that one clock counts both.
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with tempfile.TemporaryDirectory() as folder, LocalCluster(**options) as cluster:
        main(Path(folder), cluster.scheduler_address)
