"""arena.log, which every thread of every process of a server adds its warnings to."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.files.permissions import make_private_file
from arena.server.folder import LOG


@contextmanager
def logging_to(handler: logging.Handler) -> Iterator[logging.Handler]:
    handler.setLevel(logging.WARNING)
    logger = logging.getLogger("arena")
    logger.addHandler(handler)
    try:
        with closing(handler):
            yield handler
    finally:
        logger.removeHandler(handler)


def log_file(folder: Path) -> logging.Handler:
    make_private_file(folder / LOG)
    handler = logging.FileHandler(folder / LOG, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    return handler
