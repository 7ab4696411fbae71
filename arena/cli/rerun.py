"""arena rerun"""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.options import folder_argument, game_file_option, game_of, limit_options, trust_option


@click.command()
@folder_argument
@click.argument("match")
@click.option("--seat", type=click.IntRange(min=0), metavar="N", help="[default: the seat that forfeited]")
@click.option("--bot", metavar="BOT", help="Feed this bot instead, such as a mended copy.")
@click.option("--messages", is_flag=True, help="Only print the messages, as JSON lines to pipe into any program.")
@click.option("--pdb", "debug", is_flag=True, help="Stop in Python's debugger at the fault. Needs --trust-bots.")
@game_file_option
@limit_options
@trust_option
def rerun(
    folder: Path,
    match: str,
    seat: int | None,
    bot: str | None,
    messages: bool,
    debug: bool,
    game: str | None,
    trust_bots: bool,
    **flags: Any,
) -> None:
    """Feed a match's messages to a bot again, to reproduce a fault.

    Shows its replies and its log, under the tournament's limits unless a flag changes them. The exit status is 1
    if the bot faults.
    """
    from arena.replay.recording import Recording
    from arena.replay.rerun import debug_recording, rerun_recording
    from arena.store.reader import Database

    with Database.open(folder) as database:
        recording = Recording(database, game_of(database, game), match, seat, flags)
    if messages:
        for lines in recording.messages():
            click.echo(lines, nl=False)
    elif debug:
        debug_recording(recording, bot, trust_bots=trust_bots)
    elif rerun_recording(recording, bot, trust_bots=trust_bots):
        sys.exit(1)
