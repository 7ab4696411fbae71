import mmap

from arena.sdk import run

mmap.mmap(-1, 4096, mmap.MAP_SHARED)
run(lambda view: view.legal[0])
