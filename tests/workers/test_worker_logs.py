"""What local workers' records add to the log."""

import logging
from contextlib import closing
from functools import partial

import pytest
from tables import ONE_DEAL

from arena.referee.limits import Limits
from arena.workers.batches import BatchPlayer
from arena.workers.local import LocalWorkers


@pytest.mark.parametrize(("level", "lines"), [(logging.INFO, 1), (logging.WARNING, 0)])
def test_the_logs_level_holds_for_the_workers(tmp_path, level, lines):
    """A server keeps only warnings, or its log would grow with every batch."""
    log_file = logging.FileHandler(tmp_path / "arena.log")
    log_file.setLevel(level)
    log_file.setFormatter(logging.Formatter("%(funcName)s"))
    new_player = partial(BatchPlayer, ONE_DEAL, Limits(), {}, confined=True, sharing=1)
    with closing(log_file), closing(LocalWorkers(new_player, {}, 1, log_file)) as workers:
        workers.start_workers()
        workers.finish()
    assert (tmp_path / "arena.log").read_text().splitlines().count("_work") == lines
