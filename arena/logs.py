"""Hearing what one call of the arena logs, and not what other threads do."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def listening(handler: logging.Handler) -> Iterator[None]:
    """A handler of the same class that already hears this thread is left to do the job alone."""
    logger, thread = logging.getLogger("arena"), threading.get_ident()
    probe = logging.makeLogRecord({})
    if not any(type(other) is type(handler) and other.filter(probe) for other in logger.handlers):
        # Records from the run's own workers are given straight to the handler, and name another process.
        handler.addFilter(lambda record: record.thread == thread or record.process != probe.process)
        logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
