import subprocess

from arena.sdk import run

subprocess.run(["true"], check=True)
run(lambda view: view.legal[0])
