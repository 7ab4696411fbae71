"""Putting into words why a bot died or fell silent."""

import re
import signal

from arena.referee.entry_causes import cause_in_entry
from arena.referee.faults import BotError, Cause
from arena.referee.limits import Limits
from arena.sandbox.command import Command
from arena.sandbox.process import Ending
from arena.text import one_line
from arena.units import show_duration, show_size

_OUT_OF_MEMORY = re.compile(
    r"MemoryError|bad_alloc|out of memory|Cannot allocate memory|allocation failed|insufficient memory"
    r"|Could not reserve enough space|failed to map segment|failed to allocate memory|memory allocation of",
    re.IGNORECASE,
)
_OUT_OF_THREADS = re.compile(r"can't start new thread|unable to create native thread")
_FORBIDDEN = re.compile(
    r"Permission denied|not permitted|Function not implemented|AccessDenied|EACCES|EPERM|ENOSYS"
    r"|No usable temporary directory",
    re.IGNORECASE,
)
_ERROR_LINE = re.compile(r"^(?:Exception in thread .*|[\w.]*(?:Error|Exception)\b.*)$", re.MULTILINE)
_STACK_OVERFLOW = "StackOverflowError: the stack outgrew"  # as stack.c prints it
STACK_ADVICE = "its stack overflowed. Look for recursion that never ends, or a very large local array"
_SANDBOX_RULES = (
    "The sandbox forbids writing files, reading outside the bot's own folder, opening sockets, "
    "starting processes and touching other processes"
)


def memory_fault(limits: Limits, evidence: str) -> BotError:
    return BotError("limit", f"passed the memory limit of {show_size(limits.memory)}: {evidence}")


def explain_death(ending: Ending, log: str, limits: Limits, command: Command, *, confined: bool) -> BotError:
    last_words = one_line([*log.strip().splitlines(), *_ERROR_LINE.findall(log)][-1]) if log.strip() else ""
    if _OUT_OF_THREADS.search(log):
        return BotError(
            "limit",
            f"could not start a thread: the limit is {limits.threads} threads, and each one's stack counts towards "
            f"the memory limit of {show_size(limits.memory)}",
        )
    if ending.status == -signal.SIGSEGV and _STACK_OVERFLOW in log:
        return memory_fault(limits, STACK_ADVICE)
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
        message += f". {in_entry}"
    if confined and (_FORBIDDEN.search(log) or ending.status == -signal.SIGSYS):
        return BotError("crash", f"{message}. {_SANDBOX_RULES}")
    return BotError("crash", message, cause=cause)


def explain_timeout(
    limit: str, cpu_ns: int, slept_ns: int, unfinished: bytes, *, has_answered: bool, is_reading: bool
) -> BotError:
    """`limit` says which allowance ran out."""
    if cpu_ns >= slept_ns:
        return BotError("timeout", f"used {show_duration(cpu_ns / 1e9)} of CPU time, past {limit}")
    if not is_reading:
        return BotError("timeout", f"stopped reading its stdin, and was asleep or blocked past {limit}")
    if has_answered:
        return BotError("timeout", f"slept or was blocked for {show_duration(slept_ns / 1e9)}, past {limit}")
    hint = "its line has no newline at the end" if unfinished else "if it printed a reply, it must flush stdout"
    return BotError("timeout", f"was asleep or blocked, with no answer, past {limit}: {hint}")
