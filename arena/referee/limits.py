"""What each bot process may use."""

from msgspec import Struct


class Limits(Struct, frozen=True):
    """Times are in seconds and sizes in bytes."""

    move_time: float = 1.0
    time_bank: float = 0.0
    start_time: float = 10.0
    build_time: float = 60.0
    memory: int = 512 << 20
    disk: int = 64 << 20
    """How much its private folder may hold, beyond the bot's own files."""
    threads: int = 32
    reply_length: int = 64 << 10
    log_size: int = 16 << 20
    """The most that a bot may log during one move."""
    log_kept: int = 64 << 10
    """How much of a bot's log is saved: half from its start and half from its end."""
    notes_kept: int = 32 << 20
    """How much of a bot's notes is stored in one tournament, compressed."""
    entry_size: int = 100 << 20
    packages: bool = True
    """Whether an entry's requirements.txt is installed."""
    package_size: int = 2 << 30
    install_time: float = 600.0


ADMISSION = ("notes_kept", "entry_size", "packages", "package_size", "install_time")
"""These decide what gets in, and not how a match is played, so they may change once a tournament has begun."""
