"""The process that fits the ratings and draws the public pages."""

from collections import defaultdict
from collections.abc import Iterator

from arena.report.data_formats import json_text
from arena.report.web.profiles import page_path
from arena.report.web.site import Site
from arena.results import Results
from arena.results.rows import Standing
from arena.server.cache import Cache, OddResult, Record
from arena.server.publishing import run_publisher
from arena.store.records import LADDER

_SUSPICIOUS = 5.0
"""Standard errors. Luck alone would not give that to any two of a thousand bots."""


def _publish(cache: Cache, prefix: str, results: Results, site: Site) -> None:
    pages = {path: make() for path, make in site.paths.items() if path.endswith(".html")}
    pages["projector.html"] = site.page("projector.html")
    pages["standings.json"] = json_text(results, {"bots": "standings"}).encode()
    if results.database.settings.format == LADDER:
        cache.replace_records(_records(results))
    cache.replace_pages(f"{prefix}pages", {prefix + path: content for path, content in pages.items()})


def _records(results: Results) -> Iterator[Record]:
    """Those that play come first, in the order of the standings."""
    ranking, bots = results.ranking, results.named_bots
    upsets = defaultdict(list)
    for upset in ranking.upsets():
        if upset.surprise > _SUSPICIOUS and bots[upset.rival].name not in results.database.settings.house:
            upsets[upset.bot].append(OddResult(bots[upset.rival].name, upset.matches, upset.wins, upset.expected))
    versions: defaultdict[str, dict[str, Standing]] = defaultdict(dict)
    for bot, row in results.versions.items():
        versions[bots[bot].name][bots[bot].version] = row
    for present, row in zip(ranking.bots, ranking.standings, strict=True):
        name = bots[present.id].name
        yield Record(name, row.bot, page_path(row.bot), row, versions.pop(name), upsets[present.id])
    for name, rows in versions.items():
        yield Record(name, next(iter(rows.values())).bot, None, None, rows, [])


if __name__ == "__main__":
    run_publisher(_publish, rest=lambda seconds: min(0.5 + 5 * seconds, 10))
