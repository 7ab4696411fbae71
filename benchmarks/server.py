"""Measures a real `arena serve` on loopback, while its ladder plays. Prints the table of docs/performance.md.

The large ladder's past is made up, from a few real matches, so it would not pass `arena verify`.
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from reading import random_match

from arena.entrants.starters import starters_for
from arena.entrants.upload import LadderClient
from arena.game.finding import find_game
from arena.report.web.profiles import page_path
from arena.server.http_server import listen
from arena.server.invitations import invite_all
from arena.store.records import Fixture, Rotation
from arena.store.writer import Entry, open_writer

PEOPLE, VERSIONS, MATCHES = 200, 2000, 1_000_000
STARTER = starters_for(find_game())["python"].read_bytes()


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with listen("127.0.0.1", 0) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.names = [f"person {number}" for number in range(PEOPLE)]
        with invite_all(folder, [(name, None) for name in self.names], is_organiser=False, replace=False) as invited:
            self.people = [LadderClient(self.url, each.token) for each in invited.new]

    @contextmanager
    def serving(self) -> Iterator[psutil.Process]:
        """This precision is never reached, so the ladder keeps the cores busy."""
        (contest := self.folder.with_suffix(".yaml")).write_text("precision: 1\n")
        command = [sys.executable, "-m", "arena", "serve", str(contest), "--out", str(self.folder)]
        with subprocess.Popen([*command, "--port", str(self.port)], stdout=subprocess.DEVNULL) as process:
            try:
                seconds_until(self.is_up)
                yield psutil.Process(process.pid)
            finally:
                process.terminate()

    def get(self, path: str) -> bytes:
        with urllib.request.urlopen(f"{self.url}/{path}", timeout=300) as answer:
            return bytes(answer.read())

    def is_up(self) -> bool:
        with suppress(OSError):
            return bool(self.get("healthz"))
        return False

    def standings(self) -> Any:
        return json.loads(self.get("api/standings"))

    def upload(self, person: int, mark: object) -> int:
        return self.people[person].upload("bot.py", STARTER + f"# {mark}\n".encode())

    def seconds_to_a_rating(self, person: int, mark: object) -> float:
        def row() -> Any:
            return next((each for each in self.standings()["bots"] if each["bot"] == self.names[person]), {})

        earlier, began = row().get("version"), time.monotonic()
        self.upload(person, mark)
        seconds_until(lambda: (now := row()).get("version") != earlier and now["elo"] is not None)
        return time.monotonic() - began

    @contextmanager
    def visited(self, paths: list[str]) -> Iterator[list[float]]:
        """Ten requests a second, and the milliseconds that each took. One that fails ends the benchmark."""
        times: list[float] = []
        done = threading.Event()

        def visit() -> None:
            while not done.wait(0.1):
                began = time.perf_counter()
                self.get(paths[len(times) % len(paths)])
                times.append(1000 * (time.perf_counter() - began))

        with ThreadPoolExecutor(1) as thread:
            visiting = thread.submit(visit)
            try:
                yield times
            finally:
                done.set()
            visiting.result()


def seconds_until(condition: Callable[[], object]) -> float:
    began = time.monotonic()
    while not condition():
        time.sleep(0.2)
    return time.monotonic() - began


def spread(times: list[float]) -> str:
    return f"{sorted(times)[int(0.95 * len(times))]:.0f} ms at the 95th percentile, and {max(times):.0f} ms at most"


def megabytes(server: psutil.Process) -> float:
    """The median of five seconds. Shared pages count once."""
    samples = []
    for _ in range(11):
        total = 0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        samples.append(total / 2**20)
        time.sleep(0.5)
    return sorted(samples)[5]


def rush(site: Site) -> str:
    began = time.monotonic()
    with site.visited(["", "api/standings"]) as times:
        numbers = []
        for person in range(PEOPLE):
            time.sleep(max(began + 0.29 * person - time.monotonic(), 0))
            numbers.append(site.upload(person, person))
        sent = time.monotonic() - began
        statuses = Counter(each.wait_for_check(n).status for each, n in zip(site.people, numbers, strict=True))
        checked = time.monotonic() - began
    return f"Acknowledged in {sent:.0f} s, and {dict(statuses)} after {checked:.0f} s. Pages took {spread(times)}"


def add_a_past(folder: Path) -> None:
    """Each version has met the forty that are nearest to it in strength."""
    won_by = defaultdict(list)
    for record, deals in map(random_match, range(200)):
        won_by[record.winner].append((record, deals))
    chance = random.Random(0)
    with open_writer(folder) as writer:
        assert writer.settings
        present = [Entry(bot.name, bot.version, bot.source, ()) for bot in writer.bots() if bot.active]
        for version in range(VERSIONS // PEOPLE - 1):
            earlier = [Entry(f"person {number}", f"{version:012x}", "", ()) for number in range(PEOPLE)]
            writer.begin(writer.settings, earlier, new_schedule=False)
        writer.begin(writer.settings, present, new_schedule=False)
        bots = [bot.id for bot in writer.bots()]
        chance.shuffle(bots)
        for first_id in range(writer.read().last_rotation() + 1, MATCHES // 2, 10_000):
            pairs = []
            for number in range(first_id, first_id + 10_000):
                place, gap = chance.randrange(len(bots) - 1), chance.randint(1, 20)
                one, other = sorted((bots[place], bots[min(place + gap, len(bots) - 1)]))
                (first, deals), (second, more) = (chance.choice(won_by[chance.randrange(2)]) for _ in range(2))
                pairs.append(Rotation(Fixture(number, (one, other), number, 1), (first, second), deals + more))
            writer.add(pairs, {})


def main() -> None:
    def show(work: str, result: str) -> None:
        print(f"| {work} | {result} |", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch, "ladder"))
        with site.serving() as server:
            waits = sorted(site.seconds_to_a_rating(person, "first") for person in range(5))
            show("From an upload to a provisional rating", f"{waits[2]:.1f} s ({waits[0]:.1f} to {waits[-1]:.1f})")
            sizes = []
            for matches in (2000, 20_000):
                seconds_until(lambda matches=matches: site.standings()["played"] >= matches)  # type: ignore[misc]
                sizes.append(megabytes(server))
            show("Memory after 2,000 and 20,000 matches", f"{sizes[0]:.0f} and {sizes[1]:.0f} MB")
            show(f"{PEOPLE} uploads within a minute", rush(site))
        add_a_past(site.folder)
        began = time.monotonic()
        with site.serving():
            show(f"Starting with {VERSIONS:,} versions and {MATCHES:,} matches", f"{time.monotonic() - began:.0f} s")
            time.sleep(30)  # every bot is being loaded
            played = site.standings()["played"]
            with site.visited([path for name in site.names for path in ("", page_path(name))]) as times:
                waits = sorted(site.seconds_to_a_rating(person, "later") for person in range(3))
            assert site.standings()["played"] > played >= MATCHES
            show("The ladder and a bot's page, at that size", spread(times))
            show("From an upload to a rating, at that size", f"{waits[1]:.0f} s ({waits[0]:.0f} to {waits[-1]:.0f})")


if __name__ == "__main__":
    main()
