"""What became of each submitted bot."""

from collections import Counter
from collections.abc import Iterable

from arena.entrants.submissions import SUBMITTED
from arena.entrants.submit import Submission
from arena.report.faults import explanation
from arena.report.terminal import say
from arena.text import count, one_line

_ACCEPTED = ("submitted", "unchanged")


def print_submissions(submissions: Iterable[Submission]) -> list[Submission]:
    """Print each as it comes, then a summary."""
    seen = []
    for submission in submissions:
        seen.append(submission)
        source, status, detail, result = submission
        if status in _ACCEPTED:
            say(f"{source}: {status} as {detail}" if status == "submitted" else f"{source}: unchanged since {detail}")
        else:
            say(f"{source}: {status}: {detail}", "red")
        if result and result.fault:
            say(explanation(result.fault, result.game, result.reply))
    if len(seen) > 1:
        _print_summary(seen)
    if any(submission.status == "submitted" for submission in seen):
        say(f"`arena run` plays everything in {SUBMITTED}/. Give it the same --game, if you gave one.", "dim")
    return seen


def _print_summary(submissions: list[Submission]) -> None:
    tally = Counter(submission.status for submission in submissions).most_common()
    say(f"\n{count(len(submissions), 'bot')}: {', '.join(f'{number} {status}' for status, number in tally)}.", "bold")
    for source, status, detail, _ in submissions:
        if status not in _ACCEPTED:
            say(f"  {status}: {source}: {one_line(detail, 100)}")


def exit_status(submissions: list[Submission]) -> int:
    statuses = {submission.status for submission in submissions}
    return 1 if statuses & {"failed", "not checked"} else 2 if "refused" in statuses else 0
