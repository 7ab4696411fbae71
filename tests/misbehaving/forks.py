import os

from arena.sdk import run

if os.fork() == 0:
    os._exit(0)
run(lambda view: view.legal[0])
