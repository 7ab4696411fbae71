import sys
from pathlib import Path

from arena.sdk import run

list(Path(sys.argv[1]).parent.iterdir())
run(lambda view: view.legal[0])
