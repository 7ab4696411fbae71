"""arena import"""

import math
import re
import shlex
from datetime import datetime
from pathlib import Path

import click

from arena.cli.options import column_option, entry_size_option, format_option, parse_pairs


def _parse_due(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        due = datetime.fromisoformat(re.sub(" UTC$", "Z", text.strip()))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time like '2027-03-01 18:00', with or without +01:00") from None
    return due.replace(hour=23, minute=59, second=59) if len(text.strip()) <= len("2027-03-01") else due


class _Platform(click.Choice[str]):
    def get_invalid_choice_message(self, value: object, ctx: click.Context | None) -> str:
        if value == "github":
            return (
                "GitHub Classroom has no reader any more: give --platform folders, and each student keeps their entry"
            )
        return super().get_invalid_choice_message(value, ctx)


@click.command("import")
@click.argument("download", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FOLDER",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the entries go, so that FOLDER/* is the field.",
)
@click.option(
    "--platform",
    type=_Platform(["moodle", "canvas", "blackboard", "brightspace", "gradescope", "folders"]),
    help="`folders` is one folder or file for each student.  [default: as the names show]",
)
@click.option(
    "--class-list",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The platform's gradebook export, for full names, lateness and those who handed in nothing.",
)
@column_option
@click.option("--due", metavar="TIME", callback=_parse_due, help="Mark later submissions late: '2027-03-01 18:00'.")
@click.option("--replace", is_flag=True, help="Take new files even over your corrections, of which a copy is kept.")
@click.option(
    "--same",
    metavar="ID=ENTRY",
    multiple=True,
    callback=parse_pairs,
    help="When it asks: the student with this id has that entry already. May be repeated.",
)
@click.option("--others-new", is_flag=True, help="When it asks: whoever --same does not name is a new student.")
@entry_size_option
@format_option
def import_(
    download: Path,
    out: Path,
    platform: str | None,
    class_list: Path | None,
    columns: dict[str, str],
    due: datetime | None,
    replace: bool,
    same: dict[str, str],
    others_new: bool,
    entry_size: int | None,
    form: str,
) -> None:
    """Make an entry for each student in a course's download.

    DOWNLOAD is the bulk download of Moodle, Canvas, Blackboard, Brightspace or Gradescope, zipped or unpacked.
    Importing a later one adds the new entries and replaces the changed, but never a file that you added or corrected.
    """
    from arena.classes.class_list import read_class_list
    from arena.classes.importing import import_download
    from arena.classes.recognising import Answers
    from arena.classes.summary import print_import, print_import_json
    from arena.entrants.sizes import MAX_SIZE
    from arena.report.progress import say

    done = import_download(
        download,
        out,
        Answers(same, others_new),
        platform=platform,
        class_list=read_class_list(class_list, columns) if class_list else None,
        due=due,
        replace_corrections=replace,
        entry_size=entry_size or MAX_SIZE,
    )
    show = print_import_json if form == "json" else print_import
    show(done)
    limit = f" --entry-size {math.ceil(entry_size / (1 << 20))}MB" if entry_size else ""
    say(f"To play them: arena run {shlex.quote(f'{out}/*')}{limit} --out results/class")
