import random
import shutil
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from small_games import BRISCOLA
from stored import SEED, SOURCES, store
from tools import chromium, need

from arena.game.finding import find_game
from arena.game.session import line_of
from arena.referee.faults import Fault
from arena.report.web.folder import write_files
from arena.report.web.site import Site, write_report
from arena.results import Results
from arena.results.privacy import Privacy
from arena.scopa import ALL_PRESETS, Rules
from arena.store.records import Fixture, MatchRecord, Rotation, Settings, seating
from arena.store.seeds import rotation_key
from arena.store.writer import Entry, open_writer

MARKUP = "<img src=x onerror=document.title='run'>"
CLOSING = "</script>\"'&"
LONG = "W" * 70
SKILLS = {"best": 1.0, MARKUP: 0.8, "$a_{$ costs $5": 0.6, "Niccolò 中文": 0.5, CLOSING: 0.3, LONG: 0.1}
SCOPA_VARIANTS = {
    "scopa": Rules(target=11),
    "two with a stock": ALL_PRESETS["scopa"],
    "four with a stock": ALL_PRESETS["scopa"]._replace(players=4),
}
OTHER_GAMES = {
    "briscola": str(BRISCOLA),
    "noughts": str(Path(__file__).with_name("noughts.py")),
    "connect four": "openspiel:connect_four",
    "phantom noughts": "openspiel:phantom_ttt",
    "kuhn poker": "openspiel:kuhn_poker",
}


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """A tournament with difficult names, faults and a benched bot, and its report."""
    folder = tmp_path_factory.mktemp("contest")
    store(
        folder,
        SKILLS | {"broken": 0.0},
        pairs=2,
        name=f"Cup {MARKUP}",
        rules=Rules(target=15),
        faults={CLOSING: 0.3, "broken": 1},
        benched={"broken": f"cannot open {SOURCES}/broken.py {MARKUP}"},
    )
    with Results(folder) as results:
        write_report(results, folder / "report", 1000)
        yield SimpleNamespace(folder=folder, site=folder / "report", results=results, markup=MARKUP, faulty=CLOSING)


def play_at_random(folder, game, names):
    """Three pairs for each pairing. The last bot forfeits its last pairs, once a play has been made."""
    settings = Settings(name="cup", seed=SEED, protection="sandbox", matches=6, game=game.record())
    chance, pairs = random.Random(1), []

    def play(session, seats, fails):
        fault = None
        while (seat := session.seat) >= 0:
            if fails and session.plays and seats[seat].name == names[-1]:
                fault = Fault(seat, "illegal", f"holds {MARKUP}", "", "{}")
                session.forfeit(seat)
            else:
                session.reply(line_of(chance.choice(session.legal)))
        return MatchRecord(*game.storage.result_of(session)[:4], (fault,) if fault else ())

    with open_writer(folder) as writer:
        bots = writer.begin(settings, [Entry(name, "0" * 12, name, ()) for name in names], new_schedule=True)
        for number in range(3):
            for lineup in combinations(bots, 2):
                sessions = enumerate(game.storage.start_rotation(rotation_key(SEED, lineup, number)))
                halves = tuple(play(each, seating(lineup, half, game.sides), number == 2) for half, each in sessions)
                fixture = Fixture(len(pairs) + 1, tuple(bot.id for bot in lineup), number, number + 1)
                pairs.append(Rotation(fixture, halves, sum(not half.fault for half in halves), game.sides))
        writer.add(pairs, {})


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    """A small report, without charts, of one of `SCOPA_VARIANTS` or `OTHER_GAMES`. Its names are long."""
    made, names = {}, [MARKUP + LONG, LONG, "Maria Assunta Buonarroti-Castiglione di Montefeltro"]

    def report(name):
        if name not in made:
            folder, game = tmp_path_factory.mktemp("game"), None
            if rules := SCOPA_VARIANTS.get(name):
                record = find_game().with_options(rules.options()).record()
                store(folder, dict.fromkeys(names, 0.6), pairs=1, rules=rules, game=record, faults={names[-1]: 1})
            else:
                play_at_random(folder, game := find_game(OTHER_GAMES[name]), names)
            with Results(folder) as results:
                database = results.database
                game = database.settings.game_with_rules(game)
                paths = Site(results, game, 100, Privacy(database, ())).paths
                write_files(folder / "report", {path: make for path, make in paths.items() if "charts/" not in path})
                matches = list(database.matches())
                made[name] = SimpleNamespace(
                    folder=folder,
                    site=folder / "report",
                    game=game,
                    matches=matches,
                    finished=next(match for match in matches if not match.fault),
                    forfeit=next(match for match in matches if match.fault),
                    keys={match.id: database.key_of(match.fixture) for match in matches},
                )
        return made[name]

    return report


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    """Playwright hears of no download that a script starts in Firefox, so tests look here."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def browser(request, downloads):
    if request.param == "firefox":
        need(name := "firefox" if shutil.which("firefox") else "firefox-esr")
    program = shutil.which(name) if request.param == "firefox" else chromium()
    expect.set_options(timeout=30_000)  # only ends a test that would otherwise hang
    with sync_playwright() as playwright:
        # This channel drives an ordinary Firefox through WebDriver BiDi.
        # Playwright never hears of a return to a page that Firefox kept alive, so none is kept.
        firefox = {"channel": "moz-firefox", "firefox_user_prefs": {"browser.sessionhistory.max_total_viewers": 0}}
        options = firefox if request.param == "firefox" else {}
        launched = getattr(playwright, request.param).launch(
            executable_path=program, downloads_path=downloads, **options
        )
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, contest):
    """Opens a page of the report from disk. A script error, or a request that leaves the disk, fails the test."""
    problems, contexts = [], []

    def open_page(address, *, phone=False, site=contest.site):
        screen = {"viewport": {"width": 360, "height": 700}, "has_touch": True} if phone else {}
        contexts.append(browser.new_context(offline=True, reduced_motion="reduce", **screen))
        page, allowed = contexts[-1].new_page(), (site.as_uri(), "data:", "blob:")
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(allowed) or problems.append(request.url))
        page.goto(f"{site.as_uri()}/{address}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
