"""The templates and assets that the report, the feedback pages and the server draw with."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import CodeType

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from arena import __version__
from arena.game.drawing import art
from arena.game.hosted import HostedGame
from arena.report.chart_data import percent
from arena.report.estimates import Estimate, estimate_name
from arena.report.web.own_viewer import own_viewer_assets
from arena.report.web.rules_page import rules_html
from arena.text import common_format, count, ordinal, printable, rank_range
from arena.units import show_duration, show_size

_HERE = Path(__file__).parent
_DECISIONS = {
    None: "not finished",
    "bye": "bye",
    "walkover": "walkover",
    "wins": "",
    "points": "won on points",
    "seeding": "won on seeding",
    "draw": "drawn",
}
"""How a meeting was decided, in the words of a bracket."""


class _CompiledTemplates(BytecodeCache):
    """Keeps compiled templates in memory.

    A live site draws its pages again and again, and compiling their templates would be most of that work.
    """

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _CompiledTemplates()


def templates_for(game: HostedGame, own_folders: Sequence[Path] = ()) -> Environment:
    """A name is looked for in `own_folders`, then in the game's folder, and then in the report's and the kit's."""
    folders = [folder for folder in (*own_folders, game.display.web_folder, _HERE / "templates", art.FOLDER) if folder]
    templates = Environment(
        loader=FileSystemLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_COMPILED,
    )
    templates.filters |= {
        "printable": printable,
        "rules_html": rules_html,
        "counted": count,
        "thousands": "{:,}".format,
        "duration": show_duration,
        "size": show_size,
        "ordinal": ordinal,
        "percent": percent,
        "estimate": Estimate.of,
        "signed": _signed,
        "common_format": common_format,
        "number": _number,
    }
    templates.globals |= {"version": __version__, "game": game, "rank_range": rank_range, "root": "", "live": None}
    templates.globals |= {"estimate_name": estimate_name(game), "decisions": _DECISIONS}
    return templates


def _signed(number: float | None) -> str:
    return "\N{EN DASH}" if number is None else f"{number:+z.2f}".replace("-", "\N{MINUS SIGN}")


def _number(value: float) -> str:
    return f"{value:z.10g}".replace("-", "\N{MINUS SIGN}") if value % 1 in (0, 0.5) else _signed(value).lstrip("+")


def assets_for(game: HostedGame, templates: Environment) -> dict[str, Callable[[], bytes]]:
    """By path. A game's own replace those of the same name. Its pictures are templates, so that they share shapes."""

    def picture(path: str) -> bytes:
        return templates.get_template(path).render().encode()

    folders = [folder / "assets" for folder in (_HERE, game.display.web_folder) if folder]
    files = {f"assets/{file.name}": file for folder in folders for file in sorted(folder.iterdir())}
    return own_viewer_assets(game) | {
        path: partial(picture, path) if file.suffix == ".svg" and file.parent != folders[0] else file.read_bytes
        for path, file in files.items()
    }
