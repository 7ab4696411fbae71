"""What became of each submitted bot."""

from collections import Counter
from collections.abc import Iterable

from arena.entrants.submitted import SUBMITTED
from arena.kit.evidence import explanation
from arena.kit.submitting import Receipt
from arena.report.terminal import say
from arena.text import count, one_line

_ACCEPTED = ("submitted", "unchanged")


def print_receipts(receipts: Iterable[Receipt]) -> list[Receipt]:
    """Print each as it comes, then a summary."""
    seen = []
    for receipt in receipts:
        seen.append(receipt)
        source, status, detail, checkup = receipt
        if status in _ACCEPTED:
            say(f"{source}: {status} as {detail}" if status == "submitted" else f"{source}: unchanged since {detail}")
        else:
            say(f"{source}: {status}: {detail}", "red")
        if checkup and checkup.fault:
            say(explanation(checkup.fault, checkup.reply))
    if len(seen) > 1:
        _print_summary(seen)
    if any(receipt.status == "submitted" for receipt in seen):
        say(f"`arena run` plays everything in {SUBMITTED}/ against the house bots.", "dim")
    return seen


def _print_summary(receipts: list[Receipt]) -> None:
    tally = Counter(receipt.status for receipt in receipts).most_common()
    say(f"\n{count(len(receipts), 'bot')}: {', '.join(f'{number} {status}' for status, number in tally)}.", "bold")
    for source, status, detail, _ in receipts:
        if status not in _ACCEPTED:
            say(f"  {status}: {source}: {one_line(detail, 100)}")


def exit_status(receipts: list[Receipt]) -> int:
    statuses = {receipt.status for receipt in receipts}
    return 1 if statuses & {"failed", "not checked"} else 2 if "refused" in statuses else 0
