"""Commands that look into one match, stored or live."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.options import folder_argument, limit_options, rules_option, seed_option, trust_option

FAULT_KINDS = ("start", "crash", "timeout", "protocol", "illegal", "limit")


@click.command()
@click.option("--partner", metavar="BOT", default="expert", show_default=True)
@click.option("--against", metavar="BOT", default="expert", show_default=True)
@rules_option
@seed_option
@limit_options
@trust_option
def play(partner: str, against: str, trust_bots: bool, **flags: Any) -> None:
    """Take a seat yourself, with a bot partner against two bots."""
    from arena.entrants.sources import find_bot
    from arena.kit.human import play_with_bots
    from arena.tournament.config import Config, with_flags

    config = with_flags(Config(bots=()), **flags)
    play_with_bots(
        find_bot(partner), find_bot(against), config.rules, config.limits, config.seed, trust_bots=trust_bots
    )


@click.command()
@folder_argument
@click.option("--bot", metavar="NAME", help="Only this bot's matches; with --faults, only its own forfeits.")
@click.option("--faults", is_flag=True, help="Only forfeited matches.")
@click.option("--kind", type=click.Choice(FAULT_KINDS), help="Only forfeits of this kind.")
def matches(folder: Path, bot: str | None, faults: bool, kind: str | None) -> None:
    """List stored matches, by bot or by fault."""
    from arena.cli.messages import say
    from arena.kit.finding import find_matches, print_matches
    from arena.store.reader import Database

    with Database.open(folder) as database:
        say(print_matches(database, find_matches(database, bot, faults_only=faults, kind=kind)))


@click.command()
@folder_argument
@click.argument("match")
@click.option("--seat", type=click.IntRange(0, 3), metavar="0-3", help="Show only the cards that this seat saw.")
@click.option("--deal", type=click.IntRange(min=1), metavar="N", default=1, help="Start at this deal.")
@click.option("--play", "number", type=click.IntRange(1, 40), metavar="N", default=1, help="Start at this play of it.")
def replay(folder: Path, match: str, seat: int | None, deal: int, number: int) -> None:
    """Step through a match, such as 17a. In a pipe, print it whole."""
    from arena.kit.replay import Replay
    from arena.kit.stepping import step_through
    from arena.store.reader import Database

    with Database.open(folder) as database:
        story = Replay(database.match(match), database.settings.rules, folder)
    if sys.stdin.isatty() and sys.stdout.isatty():
        step_through(story, seat, story.find(deal, number))
    else:
        story.print(seat, story.find(deal, number))


@click.command()
@folder_argument
@click.argument("match")
@click.option("--seat", type=click.IntRange(0, 3), metavar="0-3", help="[default: the seat that forfeited]")
@click.option("--bot", metavar="BOT", help="Feed this bot instead, such as a mended copy.")
@click.option("--messages", is_flag=True, help="Only print the messages, as JSON lines to pipe into any program.")
@click.option("--pdb", "debug", is_flag=True, help="Stop in Python's debugger at the fault. Needs --trust-bots.")
@limit_options
@trust_option
def rerun(
    folder: Path,
    match: str,
    seat: int | None,
    bot: str | None,
    messages: bool,
    debug: bool,
    trust_bots: bool,
    **flags: Any,
) -> None:
    """Feed a match's messages to a bot again, to reproduce a fault.

    Shows its replies and its log, under the tournament's limits unless a flag changes them. The exit status is 1
    if the bot faults.
    """
    from arena.kit.recording import Recording
    from arena.kit.rerun import debug_recording, rerun_recording
    from arena.store.reader import Database

    with Database.open(folder) as database:
        recording = Recording(database.match(match), database.settings, seat, flags)
    if messages:
        click.echo(recording.messages(), nl=False)
    elif debug:
        debug_recording(recording, bot, trust_bots=trust_bots)
    elif rerun_recording(recording, bot, trust_bots=trust_bots):
        sys.exit(1)
