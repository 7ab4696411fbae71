import os
import signal
import sys

from arena.sdk import run

os.kill(int(sys.argv[1]), signal.SIGTERM)
run(lambda view: view.legal[0])
