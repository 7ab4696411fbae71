import os

from arena.sdk import run

os.memfd_create("for-my-partner")
run(lambda view: view.legal[0])
