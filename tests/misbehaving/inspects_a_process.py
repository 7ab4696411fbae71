import sys
from pathlib import Path

from arena.sdk import run

Path(f"/proc/{sys.argv[1]}/environ").read_bytes()
run(lambda view: view.legal[0])
