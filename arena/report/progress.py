"""Progress and notes, on stderr."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from arena.logs import listening
from arena.text import printable

_LINE_EVERY_SECONDS = 10
_RATE_WINDOW_SECONDS = 120


def _stderr() -> Console:
    return Console(stderr=True, markup=False, emoji=False, highlight=False, force_jupyter=False)


def say(message: str) -> None:
    _stderr().print(printable(message), soft_wrap=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def showing_notes() -> AbstractContextManager[None]:
    """Let the user see what the arena logs as a warning."""
    return listening(_Notes(logging.WARNING))


class _TimeLeft:
    """Estimates from the recent rate, which a resumed run's stored matches do not inflate."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque()

    def describe(self, done: int, total: int) -> str:
        now, samples = time.monotonic(), self._samples
        if samples and done < samples[-1][1]:
            samples.clear()  # a benched bot's matches stopped counting
        if not samples or done > samples[-1][1]:
            samples.append((now, done))
        while len(samples) > 20 and now - samples[0][0] > _RATE_WINDOW_SECONDS:
            samples.popleft()
        (first_at, first), (last_at, last) = samples[0], samples[-1]
        text = f"{done:,} of {total:,} matches"
        if first < last < total:
            left = (total - last) * (last_at - first_at) / (last - first) - (now - last_at)
            text += f", {timedelta(seconds=max(round(left), 1))} left"
        return text


@contextmanager
def progress_display(note: Callable[[], str] = str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, one changing line in a notebook, and an occasional line elsewhere. `note` adds text."""
    time_left, console, is_notebook = _TimeLeft(), _stderr(), Console().is_jupyter
    said_at = time.monotonic() - _LINE_EVERY_SECONDS + 2
    # No refresh thread: workers are forked while this runs.
    columns = (BarColumn(24), TextColumn("{task.description}", markup=False))
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    task = bar.add_task("")

    def update(done: int, total: int) -> None:
        nonlocal said_at
        text = time_left.describe(done, total) + note()
        if is_notebook:
            print(f"\r{printable(text):70}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif console.is_interactive:
            bar.start()
            bar.update(task, completed=done, total=total, description=text, refresh=True)
        elif done == total or time.monotonic() - said_at > _LINE_EVERY_SECONDS:
            said_at = time.monotonic()
            say(text)

    try:
        with showing_notes():
            yield update
    finally:
        if bar.live.is_started:
            bar.stop()
