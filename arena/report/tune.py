"""What `arena tune` found, and what to do with it."""

from collections.abc import Mapping
from typing import Any

from arena.report.duel import verdict_sentence
from arena.report.terminal import say, show_table
from arena.store.reader import Database
from arena.tuning.parameters import show_value


def print_tuned(tuned: Mapping[str, Any]) -> None:
    last, duel = tuned["path"][-1], tuned["duel"].record
    say(f"The best values after {last['matches']:,} matches", "bold")
    rows = [
        (name, show_value(best), f"{show_value(last['low'][name])} to {show_value(last['high'][name])}")
        for name, best in tuned["best"].items()
    ]
    show_table(("Parameter", "Best", "Still worth trying"), rows, text=("Parameter",))
    with Database.open(duel.folder) as database:
        say(f"\n{verdict_sentence(duel, database.game)}", "bold")
    for name in tuned["at_an_end"]:
        say(f"The best {name} lies near an end of its range, so a wider range may do better still.")
    if duel.verdict == "stronger":
        say(f"To keep these values:\n  {tuned['command']}")
    else:
        say(f"No gain was shown. To keep these values all the same:\n  {tuned['command']}")
