import sys
from pathlib import Path

from arena.sdk import run

Path(sys.argv[1]).chmod(0o777)
run(lambda view: view.legal[0])
