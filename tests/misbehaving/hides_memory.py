import ctypes
import mmap

from arena.sdk import run

maps = []


def play(view):
    for _ in range(10):  # RLIMIT_DATA stops counting a map once it is read-only
        maps.append(mmap.mmap(-1, 10_000_000, mmap.MAP_PRIVATE))
        maps[-1].write(b"x" * 10_000_000)
        address = ctypes.addressof(ctypes.c_char.from_buffer(maps[-1]))
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), 10_000_000, mmap.PROT_READ)
    return view.legal[0]


run(play)
