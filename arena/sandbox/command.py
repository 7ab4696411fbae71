"""What to start, and what it may touch."""

from msgspec import Struct

OPEN_FILES = 256
STACK_SIZE = 8 << 20
"""Each thread's. stack.c lets the main thread's grow further."""
BUILD_FILE_SIZE = 256 << 20


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    folder: str
    """The working folder, which it may read."""
    environment: dict[str, str]
    """All that it gets: nothing is inherited."""
    readable: tuple[str, ...]
    """Files and folders that it may read and execute, with everything below them."""
    memory: int
    is_build: bool = False
    """A build may also write in its folder and start processes."""
    reserved: int = 0
    """What its runtime maps and leaves untouched. The rlimit allows for it; the referee's watch on memory does not."""
