import time

from arena.sdk import run

time.sleep(0.4)
run(lambda view: view.legal[0])
