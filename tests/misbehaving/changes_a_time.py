import os
import sys

from arena.sdk import run

os.utime(sys.argv[1], (0, 0))
run(lambda view: view.legal[0])
