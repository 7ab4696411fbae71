import fcntl
import os

from arena.sdk import run

fcntl.lockf(os.open(__file__, os.O_RDONLY), fcntl.LOCK_SH)
run(lambda view: view.legal[0])
