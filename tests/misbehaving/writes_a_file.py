import sys
from pathlib import Path

from arena.sdk import run

Path(sys.argv[1]).write_text("changed")
run(lambda view: view.legal[0])
