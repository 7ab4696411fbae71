"""arena invite"""

import shlex
import sys
from pathlib import Path

import click

from arena.cli.options import column_option, folder_argument, url_option

_DEFAULT_URL = "http://127.0.0.1:8000"


@click.command()
@folder_argument
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--from",
    "--class-list",
    "class_list",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A class list: CSV or .xlsx with the columns name and student_id, or a course platform's gradebook export.",
)
@column_option
@click.option("--organiser", is_flag=True, help="Let them run the contest and read everything, rather than take part.")
@click.option("--replace", is_flag=True, help="Give a new token to those who have one. The old one stops working.")
@url_option
def invite(
    folder: Path,
    names: tuple[str, ...],
    class_list: Path | None,
    columns: dict[str, str],
    organiser: bool,
    replace: bool,
    url: str | None,
) -> None:
    """Make each person a link that signs them in to the site.

    It prints CSV, and works before `arena serve` starts and while it runs. Only a token's hash is stored, so keep
    what it prints.
    """
    from arena.classes.class_list import names_and_ids
    from arena.files.permissions import tighten_stdout
    from arena.report.csv_format import csv_text
    from arena.report.progress import say
    from arena.server.database import FILE_NAME
    from arena.server.invitations import invite_all
    from arena.text import count, first_few

    wanted = [*((name, None) for name in names), *(names_and_ids(class_list, columns) if class_list else ())]
    if not wanted:
        raise click.UsageError(f"{str(folder)!r} is taken as the server's folder: give a NAME after it, or --from FILE")
    is_new = not (folder / FILE_NAME).exists()
    with invite_all(folder, wanted, is_organiser=organiser, replace=replace) as (new, known, served_at):
        url = url or served_at
        rows = [(each.name, each.token, each.link(url or _DEFAULT_URL), each.student_id) for each in new]
        tighten_stdout()
        sys.stdout.buffer.write(csv_text([("name", "token", "link", "student_id"), *rows]).encode())
        sys.stdout.buffer.flush()
    if is_new:
        say(f"This is a new contest. These links work once it is served with --out {shlex.quote(str(folder))}")
    if new and not url:
        say(f"The links begin with {_DEFAULT_URL}. Change that if the site will be elsewhere.")
    if known:
        listed = first_few(known)
        say(f"{count(len(known), 'person', 'people')} had a link already, which only --replace replaces: {listed}")
