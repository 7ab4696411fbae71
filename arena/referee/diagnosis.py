"""Putting into words why a bot died or fell silent."""

import re
import signal
from typing import NamedTuple

from arena.referee.entry_causes import cause_in_entry
from arena.referee.faults import BotError, Cause
from arena.referee.greeting import EXPECTED
from arena.referee.limits import Limits
from arena.referee.usage import as_text
from arena.sandbox.command import Command
from arena.sandbox.meter import Footprint
from arena.sandbox.process import Ending
from arena.text import one_line
from arena.units import show_duration, show_size

_OUT_OF_MEMORY = re.compile(
    r"MemoryError|bad_alloc|out of memory|Cannot allocate memory|allocation failed|insufficient memory"
    r"|Could not reserve enough space|failed to map segment|failed to allocate memory|memory allocation of",
    re.IGNORECASE,
)
_OUT_OF_THREADS = re.compile(r"can't start new thread|unable to create native thread")
_FILE_TOO_LARGE = re.compile(r"File too large|EFBIG", re.IGNORECASE)
_REFUSAL = re.compile(r"not permitted|Function not implemented|EPERM|ENOSYS", re.IGNORECASE)  # seccomp's
_REFUSED_FILE = re.compile(r"Permission denied|AccessDenied|EACCES", re.IGNORECASE)  # Landlock's
_STARTING_A_PROCESS = re.compile(r"os\.fork\(|fork_exec|posix_spawn|spawn\w* .*EPERM|Cannot run program|fork/exec")
_TRUNCATING = re.compile(r"\btruncate\b")
_SOCKET = re.compile(r"socket|connect|urlopen", re.IGNORECASE)
_NO_SUCH_HOST = re.compile(r"name resolution|Name or service not known|EAI_AGAIN|UnknownHostException")
_ERROR_LINE = re.compile(r"^(?:Exception in thread .*|[\w.]*(?:Error|Exception)\b.*)$", re.MULTILINE)
_STACK_OVERFLOW = "StackOverflowError: the stack outgrew"  # as stack.c prints it
_STACK_ADVICE = "its stack overflowed. Look for recursion that never ends, or a very large local array"
_WARM_UP = "If it loads or compiles something then, as numba does, do that before it answers hello"
_NO_PROCESSES = (
    "The sandbox forbids starting a process, as subprocess, multiprocessing.Pool and a data loader's workers do. "
    "Do the work in the bot itself, or in threads"
)
_NO_NETWORK = "The sandbox forbids sockets, so a bot has no network. Put what it needs among its own files"
_NO_OTHER_FILES = (
    "The sandbox forbids reading and writing outside the bot's own folder. "
    "It may write there, and in the temporary folder that TMPDIR names, which is not /tmp"
)
_NO_TRUNCATING = "The sandbox forbids truncating a file by its path. Open the file, and truncate that"
_SANDBOX_RULES = (
    "The sandbox forbids opening sockets, starting processes, touching other processes, sharing memory, "
    "making links and asking for the disk's free space"
)


def memory_fault(limits: Limits, evidence: str) -> BotError:
    return BotError("limit", f"passed the memory limit of {show_size(limits.memory)}: {evidence}")


def disk_fault(limits: Limits, evidence: str) -> BotError:
    return BotError("limit", f"passed the disk limit of {show_size(limits.disk)}: {evidence}")


def check_footprint(footprint: Footprint, limits: Limits) -> None:
    memory, threads, stack = footprint
    if threads > limits.threads:
        raise BotError("limit", f"ran {threads} threads, past the threads limit of {limits.threads}")
    if memory > limits.memory:
        raise memory_fault(limits, _STACK_ADVICE if 2 * stack > memory else f"it held {show_size(memory)}")


def wrong_greeting(banner: bytes) -> BotError:
    return BotError("protocol", f"{_instead_of_ready(banner)}. If it printed that too, it must flush stdout")


def _instead_of_ready(banner: bytes) -> str:
    return f"printed `{one_line(as_text(banner.strip().splitlines()[-1]), 100)}`, but {EXPECTED}"


def explain_death(
    ending: Ending, log: str, limits: Limits, command: Command, refused_write: str | None, *, confined: bool
) -> BotError:
    last_words = one_line([*log.strip().splitlines(), *_ERROR_LINE.findall(log)][-1]) if log.strip() else ""
    if _OUT_OF_THREADS.search(log):
        return BotError(
            "limit",
            f"could not start a thread: the limit is {limits.threads} threads, and each one's stack counts towards "
            f"the memory limit of {show_size(limits.memory)}",
        )
    if ending.status == -signal.SIGSEGV and _STACK_OVERFLOW in log:
        return memory_fault(limits, _STACK_ADVICE)
    if ending.status == -signal.SIGXFSZ or (ending.status and _FILE_TOO_LARGE.search(log)):
        return disk_fault(limits, "one of its files grew too large")
    if ending.status and (_OUT_OF_MEMORY.search(log) or ending.peak_memory > 0.9 * limits.memory):
        return memory_fault(limits, last_words or f"it {ending}")
    message = f"{ending}: {last_words}" if last_words else str(ending)
    cause: Cause = "error" if ending.status else "silence"
    if ending.status == 0:
        message += ". A bot must go on reading until its stdin closes"
    if ending.status == -signal.SIGSEGV:
        message += ". Look for a bad pointer or index, or an overflow of a thread's 8 MB stack"
    if confined and re.search(r"Cannot fork|fork: ", log):
        message += ". A bot cannot start a process: a script may only `exec` the bot, once"
        return BotError("crash", message, cause=cause)
    if ending.status and (in_entry := cause_in_entry(log, command, installs_packages=limits.packages)):
        message = f"{message.rstrip('.')}. {in_entry}"
    forbidden = _SANDBOX_RULES if ending.status == -signal.SIGSYS else _forbidden_thing(log)
    if confined and forbidden:
        return BotError("crash", f"{message}. {forbidden}")
    if ending.status and refused_write:  # SQLite, or C with its null pointer, does not say that it was refused
        message += f". It had tried to write {one_line(refused_write, 100)}. {_NO_OTHER_FILES}"
    return BotError("crash", message, cause=cause)


def _forbidden_thing(log: str) -> str | None:
    """What the sandbox refused, if the log's end shows a refusal."""
    if _STARTING_A_PROCESS.search(log):
        return _NO_PROCESSES
    if _NO_SUCH_HOST.search(log) or (_REFUSAL.search(log) and _SOCKET.search(log)):
        return _NO_NETWORK
    if _REFUSED_FILE.search(log):
        return _NO_OTHER_FILES
    if _REFUSAL.search(log) and _TRUNCATING.search(log):
        return _NO_TRUNCATING
    return _SANDBOX_RULES if _REFUSAL.search(log) else None


class Silence(NamedTuple):
    """What is known of a bot whose time ran out."""

    is_greeted: bool
    bank_ns: int
    has_answered: bool
    is_first_move: bool
    is_reading: bool
    wants_network: bool
    unfinished: bytes
    """What it has written of a line."""
    banner: bytes
    """The end of what it printed in place of an answer to hello."""


def explain_timeout(limits: Limits, cpu_ns: int, slept_ns: int, silence: Silence, *, confined: bool) -> BotError:
    if silence.is_greeted:
        bank = f" and the {show_duration(silence.bank_ns / 1e9)} left in its bank" if limits.time_bank else ""
        limit = f"the move_time limit of {show_duration(limits.move_time)}{bank}"
    else:
        limit = f"the start_time limit of {show_duration(limits.start_time)}"
    network = f". {_NO_NETWORK}" if confined else ""
    if cpu_ns >= slept_ns:
        message = f"used {show_duration(cpu_ns / 1e9)} of CPU time, past {limit}"
        if confined and silence.wants_network:
            message += f", and tried to reach the network{network}"
        elif silence.is_first_move:
            message += f", on its first move. {_WARM_UP}"
        return BotError("timeout", message)
    if silence.wants_network:
        return BotError("timeout", f"was waiting on the network, past {limit}{network}")
    if not silence.is_reading:
        return BotError("timeout", f"stopped reading its stdin, and was asleep or blocked past {limit}")
    if silence.has_answered:
        return BotError("timeout", f"slept or was blocked for {show_duration(slept_ns / 1e9)}, past {limit}")
    hint = "its line has no newline at the end" if silence.unfinished else "if it printed a reply, it must flush stdout"
    if not silence.is_greeted and silence.banner.strip():
        hint = f"it {_instead_of_ready(silence.banner)}. Otherwise, {hint}"
    return BotError("timeout", f"was asleep or blocked, with no answer, past {limit}: {hint}")
