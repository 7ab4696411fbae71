"""What `arena verify` prints."""

from rich.console import Console
from rich.progress import Progress

from arena.game.hosted import HostedGame
from arena.report.standings import stored_and_counted
from arena.report.terminal import say
from arena.results.verify import UNCHECKED, problems, ranked_matches
from arena.store.reader import Database
from arena.text import count


def print_verification(database: Database, game: HostedGame) -> bool:
    """Replay everything and name what is wrong. Returns whether all is well."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Replaying", total=None)
        found = list(problems(database, game, lambda done, total: progress.update(task, completed=done, total=total)))
    unchecked = sum(problem.message == UNCHECKED for problem in found)
    found = [problem for problem in found if problem.message != UNCHECKED]
    if unchecked:
        say(f"Only the file's health was checked for {count(unchecked, 'match', 'matches')}: {UNCHECKED}.", "yellow")
    for problem in found:
        say(f"{problem.subject}: {problem.message}")
    if found:
        say(f"Verification failed: {count(len(found), 'problem')}.", "bold red")
    else:
        say(
            f"Verified {count(database.stored_matches - unchecked, 'match', 'matches')} against the rules and the seed."
        )
        if split := stored_and_counted(database, ranked_matches(database)):
            say(split)
    return not found
