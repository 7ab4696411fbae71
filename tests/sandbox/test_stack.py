"""A bot has the stack that it would have outside, which runtimes such as Python 3.14 ask the C library about."""

import os

from scripts import script, write
from tables import play

from arena.entrants.sources import find_bot

MAIN_STACK = """
import ctypes, functools, sys
libc, attributes, size = ctypes.CDLL(None), ctypes.create_string_buffer(256), ctypes.c_size_t()
libc.pthread_self.restype = ctypes.c_void_p
assert libc.pthread_getattr_np(ctypes.c_void_p(libc.pthread_self()), attributes) == 0
libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
print(round(size.value / 2**20), file=sys.stderr)

@functools.cache
def depth(number):
    return number and depth(number - 1) + 1

sys.setrecursionlimit(100_000)
if not (3, 12) <= sys.version_info < (3, 14):  # those two count calls through C, whatever the stack
    depth(5000)
"""


def test_a_bot_learns_the_size_of_its_stack_and_can_use_it(tmp_path):
    played = play(find_bot(str(write(tmp_path / "deep.py", MAIN_STACK + script()))))
    assert (played.faults, set(played.log.split())) == ([], {"8"})


def test_its_own_memory_map_is_all_that_a_bot_reads_in_proc(tmp_path):
    code = f"""
import os, sys
own = [f"self/{{name}}" for name in ("maps", "smaps", "mem", "mountinfo", "sched", "net/dev", "fd", "")]
for name in [*own, f"{{os.getppid()}}/maps", "{os.getpid()}/maps", "stat", ""]:
    try: os.close(os.open(f"/proc/{{name}}", os.O_RDONLY))
    except PermissionError: continue
    print(f"/proc/{{name}}", file=sys.stderr)
"""
    played = play(find_bot(str(write(tmp_path / "curious.py", code + script()))))
    assert (played.faults, set(played.log.split())) == ([], {"/proc/self/maps"})
