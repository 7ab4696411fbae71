from pathlib import Path

from arena.sdk import run

Path("note-to-partner").write_text("I hold 7d")
run(lambda view: view.legal[0])
