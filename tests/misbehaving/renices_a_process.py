import os
import sys

from arena.sdk import run

os.setpriority(os.PRIO_PROCESS, int(sys.argv[1]), 19)
run(lambda view: view.legal[0])
