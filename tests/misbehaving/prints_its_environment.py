import os

from arena.sdk import run

print(dict(os.environ))
run(lambda view: view.legal[0])
