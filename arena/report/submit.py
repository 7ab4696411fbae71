"""What became of each submitted bot."""

from collections import Counter
from collections.abc import Iterable

from arena.entrants.submissions import SUBMITTED
from arena.entrants.submit import SubmitOutcome
from arena.report.faults import explanation
from arena.report.terminal import say
from arena.text import count, one_line

_ACCEPTED = ("submitted", "unchanged")


def print_outcomes(outcomes: Iterable[SubmitOutcome]) -> list[SubmitOutcome]:
    """Print each as it comes, then a summary."""
    seen = []
    for outcome in outcomes:
        seen.append(outcome)
        source, status, detail, result = outcome
        if status in _ACCEPTED:
            say(f"{source}: {status} as {detail}" if status == "submitted" else f"{source}: unchanged since {detail}")
        else:
            say(f"{source}: {status}: {detail}", "red")
        if result and result.fault:
            say(explanation(result.fault, result.game, result.reply))
    if len(seen) > 1:
        _print_summary(seen)
    if any(outcome.status == "submitted" for outcome in seen):
        say(f"`arena run` plays this game's bots in {SUBMITTED}/, and `arena bots` lists them.", "dim")
    return seen


def _print_summary(outcomes: list[SubmitOutcome]) -> None:
    tally = Counter(outcome.status for outcome in outcomes).most_common()
    say(f"\n{count(len(outcomes), 'bot')}: {', '.join(f'{number} {status}' for status, number in tally)}.", "bold")
    for source, status, detail, _ in outcomes:
        if status not in _ACCEPTED:
            say(f"  {status}: {source}: {one_line(detail, 100)}")


def exit_status(outcomes: list[SubmitOutcome]) -> int:
    statuses = {outcome.status for outcome in outcomes}
    return 1 if statuses & {"failed", "not checked"} else 2 if "refused" in statuses else 0
