"""What `arena verify` prints."""

from rich.console import Console
from rich.progress import Progress

from arena.game import Game
from arena.report.standings import stored_and_counted
from arena.report.terminal import say
from arena.results.verify import problems
from arena.store.reader import Database
from arena.text import count


def print_verification(database: Database, game: Game) -> bool:
    """Replay everything and name what is wrong. Returns whether all is well."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Replaying", total=None)
        found = list(problems(database, game, lambda done, total: progress.update(task, completed=done, total=total)))
    for problem in found:
        say(f"{problem.subject}: {problem.message}")
    if found:
        say(f"Verification failed: {count(len(found), 'problem')}.", "bold red")
    else:
        say(f"Verified {count(2 * database.pair_count(), 'match', 'matches')} against the rules and the seed.")
        if split := stored_and_counted(database):
            say(split)
    return not found
