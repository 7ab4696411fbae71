"""A review at the terminal, and its progress."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from arena.report.progress import progress_display
from arena.report.terminal import say, show_table
from arena.review.judging import Deal
from arena.review.mistakes import Mistake
from arena.review.review import Progress, Review
from arena.text import common_format, count, first_few, printable


@contextmanager
def review_progress(*, is_shown: bool = True) -> Iterator[Progress]:
    if not is_shown:
        yield lambda deals, done: None
        return
    note = ""
    with progress_display(lambda: note) as show:

        def update(deals: Sequence[Deal], done: int) -> None:
            nonlocal note
            has_deals = any(deal.number > 1 for deal in deals)
            note = f" ({done:,} of {len(deals):,} deals reviewed)" if has_deals else " (reviewing)"
            matches, unfinished = ({deal.match.id for deal in each} for each in (deals, deals[done:]))
            show(len(matches - unfinished), len(matches))

        yield update


def print_review(review: Review, shown: int) -> None:
    """With the `shown` costliest plays."""
    unit, units = review.unit, "matches" if review.unit == "match" else f"{review.unit}s"
    form = common_format([review.loss_per_deal, *(kind.loss_per_deal for kind in review.kinds), 1])
    interval = (
        "" if review.loss_low is None else f" (95% interval {review.loss_low:{form}} to {review.loss_high:{form}})"
    )
    say(f"{review.bot} loses {review.loss_per_deal:{form}} points a {unit} to the judge's play{interval}.", "bold")
    looked_at = f"{count(review.decisions, 'decision')} in {count(review.deals, unit, units)}"
    say(f"Of {looked_at}, a deeper search confirmed {count(len(review.mistakes), 'mistake')}.")
    if review.other_versions:
        others = first_few([version[:12] for version in reversed(review.other_versions)])
        say(f"This is version {review.version[:12]}. With --version you can review another: {others}.")
    if review.caveat:
        say(review.caveat, "yellow")
    if not review.mistakes:
        return
    rest = review.loss_per_deal - sum(kind.loss_per_deal for kind in review.kinds)
    rows = [(kind.kind, f"{kind.loss_per_deal:{form}}", f"{kind.mistakes:,}") for kind in review.kinds]
    if float(f"{rest:{form}}"):
        rows.append(("other kinds", f"{rest:{form}}", "0"))
    say()
    show_table(("Mistake", f"Points a {unit}", "Confirmed"), rows, text=("Mistake",))
    if shown:
        say("\nThe costliest plays", "bold")
        print_mistakes(review.mistakes[:shown], with_positions=True)
        if position := review.mistakes[0].position:
            names = "Rules, position" if "Rules(" in position else "position"
            say(f"\nTo try a position in a test: from arena.sdk import {names}")


def print_mistakes(mistakes: Sequence[Mistake], *, with_positions: bool) -> None:
    for mistake in mistakes:
        say(f"\n{mistake.loss_figure} points: {mistake.kind}")
        lines = [*mistake.situation, f"Played  {mistake.made_words}", f"Better  {mistake.better_words}"]
        lines.append(f"Watch   {mistake.command}")
        if with_positions and mistake.position:
            lines.append(f"Test    {mistake.position}")
        for line in lines:
            print(f"  {printable(line)}")  # never wrapped, so that it can be pasted
