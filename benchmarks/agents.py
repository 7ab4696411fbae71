"""What agents that wait cost a tournament, and what they cost a bot that thinks by the wall clock."""

import tempfile
import time
from pathlib import Path
from typing import Any

from timing import show

from arena import api
from arena.workers.resources import allowed_cores

_BOT = """
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{{"ready":true}}')
    if message["type"] == "turn":
        began = time.monotonic()
        {move}
        print(json.dumps(message["legal"][0]))
"""
_WAIT, _THINK = 0.2, 0.02


def _play(folder: Path, bots: list[Any], **flags: Any) -> tuple[float, dict[str, float]]:
    """The seconds taken, and each bot's median CPU time for a move."""
    began = time.perf_counter()
    with api.run(bots, target=1, out=tempfile.mkdtemp(dir=folder), progress=False, chart=False, **flags) as results:
        return time.perf_counter() - began, {row.bot: row.p50_ms for row in results.table("think_times").rows}


def main() -> None:
    cores = len(allowed_cores())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "agent.py").write_text(_BOT.format(move=f"time.sleep({_WAIT})"))
        (folder / "thinker.py").write_text(_BOT.format(move=f"while time.monotonic() < began + {_THINK}: pass"))
        agent, thinker = {"bot": folder / "agent.py", "trusted": True}, folder / "thinker.py"
        matches = 8 * cores
        by_default, _ = _play(folder, [agent, "random"], matches=matches)
        one_for_each_core, _ = _play(folder, [agent, "random"], matches=matches, jobs=cores)
        show("An agent's matches by default, against one for each core", f"{one_for_each_core / by_default:.1f} times")

        _, alone = _play(folder, [thinker, "random"], matches=matches)
        _, shared = _play(folder, [agent, thinker, "random"], matches=matches)
        _, crowded = _play(folder, [thinker, "random"], matches=matches, jobs=5 * cores)
        for what, times in (("beside an agent", shared), ("with as many jobs and no turns at a core", crowded)):
            show(f"CPU time of a bot that goes by the wall clock, {what}", f"{times['thinker'] / alone['thinker']:.0%}")


if __name__ == "__main__":
    main()
