"""The process that draws the public charts, which take too long to hold up the pages."""

from arena.report.web.site import Site
from arena.results import Results
from arena.server.cache import Cache
from arena.server.layout import Live
from arena.server.publishing import run_publisher


def _draw(_cache: Cache, _results: Results, site: Site, _live: Live) -> dict[str, bytes]:
    return {path: make() for path, make in site.paths.items() if path.startswith("charts/")}


if __name__ == "__main__":
    run_publisher("charts", _draw, rest=lambda seconds: 2 + 10 * seconds)
