"""The process that draws the public charts, which take too long to hold up the pages."""

from arena.report.web.site import Site
from arena.results import Results
from arena.server.cache import Cache
from arena.server.publishing import run_publisher


def _publish(cache: Cache, prefix: str, _results: Results, site: Site) -> None:
    charts = {prefix + path: make() for path, make in site.paths.items() if path.startswith("charts/")}
    cache.replace_pages(f"{prefix}charts", charts)


if __name__ == "__main__":
    run_publisher(_publish, rest=lambda seconds: 2 + 10 * seconds)
