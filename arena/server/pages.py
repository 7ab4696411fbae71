"""The process that fits the ratings and draws the public pages."""

from collections import defaultdict
from collections.abc import Iterator

from arena.report.data_formats import json_text
from arena.report.web.own_viewer import PAGE
from arena.report.web.profiles import page_path
from arena.report.web.site import Site
from arena.results import Results
from arena.results.rows import Standing
from arena.server.cache import Cache, OddResult, Record
from arena.server.layout import Live
from arena.server.publishing import run_publisher


def _draw(cache: Cache, results: Results, site: Site, live: Live) -> dict[str, bytes]:
    pages = {path: make() for path, make in site.paths.items() if path.endswith(".html") and path != PAGE}
    pages["projector.html"] = site.page("projector.html")
    pages["standings.json"] = json_text(results, {"bots": "standings"}).encode()
    cache.replace_places(live.places)
    if not live.is_final:
        cache.replace_records(records_of(results))
    return pages


def records_of(results: Results) -> Iterator[Record]:
    """Those that play come first, in the order of the standings."""
    ranking, bots = results.ranking, results.named_bots
    upsets = defaultdict(list)
    for upset in ranking.upsets():
        upsets[upset.bot].append(OddResult(bots[upset.rival].entered_as, upset.matches, upset.wins, upset.expected))
    versions: defaultdict[str, dict[str, Standing]] = defaultdict(dict)
    for bot, row in results.versions.items():
        versions[bots[bot].entered_as][bots[bot].version] = row
    for present, row in zip(ranking.bots, ranking.standings, strict=True):
        name = bots[present.id].entered_as
        yield Record(name, row.bot, page_path(row.bot), row, versions.pop(name), upsets[present.id])
    for name, rows in versions.items():
        yield Record(name, next(iter(rows.values())).bot, None, None, rows, [])


if __name__ == "__main__":
    run_publisher("pages", _draw, rest=lambda seconds: min(0.5 + 5 * seconds, 10))
