"""A game's own viewer, on a live site and in a report, with Kaggle's as the example."""

import base64
import json
import zlib
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from threading import Event
from types import SimpleNamespace

import pytest
from commands import HANG_SECONDS, wait_for
from playwright.sync_api import expect
from serving import Server
from tools import slow

from arena import api
from arena.adapters.kaggle.kinds import KINDS
from arena.game.finding import find_game
from arena.game.session import line_of
from arena.report.web.own_viewer import own_viewer_fields
from arena.report.web.site import write_report
from arena.results import Results
from arena.server.recent_replays import RecentReplays

MARKUP = "<b id=x>left</b>"
# Whoever begins, the agent that keeps to the left wins, since the other one never puts two discs side by side.
LEFT = "def agent(observation):\n    return 0\n"
SPREAD = b"def agent(obs):\n    return min((2, 4, 6, 1, 3, 5, 0), key=lambda c: sum(map(bool, obs.board[c::7])))\n"
CONTEST = f"""
game: kaggle:connectx(inarow=3)
bots: [{{bot: left.py, name: '{MARKUP}'}}]
matches: 2
precision: 1000
jobs: 1
"""


def watch(browser, address):
    """The page, and the frame of the game's viewer once that has given its controls up. `problems` fills meanwhile."""
    page, problems = browser.new_context().new_page(), []
    own = (address.rpartition("/")[0], "data:", "blob:")
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    page.route(lambda url: not url.startswith(own), lambda route: route.abort())
    page.goto(address)
    frame = page.frame_locator("#own-viewer")
    expect(frame.locator("canvas, svg, img").first).to_be_attached()
    expect(frame.locator("input[type=range]")).to_have_count(0)
    return page, frame, problems


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kaggle")
    (folder / "left.py").write_text(LEFT)
    server = Server(folder, CONTEST)
    try:
        assert server.newcomer("Ann").enter(SPREAD, "submission.py")["status"] == "playing"
        wait_for(lambda: server.standings().get("Ann", {}).get("status") == "rated")
        yield server
    finally:
        server.stop()


@pytest.mark.parametrize("where", ["live", "report"])
def test_the_viewer_follows_the_controls_and_reaches_nothing(server, browser, where, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"")  # they would take most of the time
    site = server.url
    if where == "report":
        with Results(server.out) as results:
            write_report(results, tmp_path, 2)
        site = tmp_path.as_uri()
    page, frame, problems = watch(browser, f"{site}/replay.html#match=1a&play=last")
    status = frame.locator(".status-bar")
    expect(status).to_have_text("Winner: \u2039b id=x\u203aleft\u2039/b\u203a")
    page.keyboard.press("ArrowLeft")
    expect(status).to_have_text("")
    assert frame.locator("canvas").evaluate("canvas => Math.min(canvas.width, canvas.height)") > 100
    # A step within half a second of the last removes the canvas of an animation, which Kaggle's code ends by failing.
    assert [problem for problem in problems if "createRadialGradient" not in str(problem)] == []

    reach = """async (address) => {
        window.refusedBy = [];
        addEventListener("securitypolicyviolation", (event) => refusedBy.push(event.effectiveDirective));
        const tries = [() => document.cookie, () => parent.document.title, () => fetch(address, {mode: "no-cors"})];
        const results = await Promise.allSettled(tries.map(async (each) => each()));
        return results.map((result) => result.status);
    }"""
    assert page.frames[1].evaluate(reach, f"{server.url}/healthz") == ["rejected"] * 3
    wait_for(lambda: "connect-src" in page.frames[1].evaluate("refusedBy"))
    page.context.close()


def test_the_page_asks_again_when_the_site_is_busy_but_not_for_a_match_that_is_not_there(server, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/replays/1a.js", lambda route: route.fulfill(status=503), times=2)
        page.route("**/own-viewer.html", lambda route: route.abort())
        page.goto(f"{server.url}/replay.html#match=1a")
        expect(page.locator("#viewer")).to_be_visible()
        page.goto(f"{server.url}/replay.html#match=999a")
        expect(page.locator("#missing")).to_be_visible()


def test_slow_replays_are_made_once_and_cannot_take_all_of_a_sites_threads(monkeypatch):
    replays, may_finish, made = RecentReplays(), Event(), []

    def slowly(_game, match, _key):
        made.append(match.id)
        may_finish.wait()
        return {"id": match.id}

    def ask(match_id):
        return replays.course_of(None, SimpleNamespace(id=match_id, packed=b"", names=[]), b"")

    monkeypatch.setattr("arena.server.recent_replays.course_fields", slowly)
    with ThreadPoolExecutor(replays.WAITING + 1) as pool:
        asked = [pool.submit(ask, "1a") for _ in range(replays.WAITING + 1)]
        refused, waiting = wait(asked, HANG_SECONDS, FIRST_COMPLETED)
        may_finish.set()
    assert [each.exception().status for each in refused] == [503]
    assert ([each.result() for each in waiting], made) == ([{"id": "1a"}] * replays.WAITING, ["1a"])
    for match_id in (*range(replays.KEPT), 0, "1a"):
        ask(match_id)
    assert made == ["1a", *range(replays.KEPT), "1a"]


def test_the_site_seals_the_viewer_even_where_it_is_opened_alone(server):
    def policy(path):
        return server.visitor().ask(path).headers["Content-Security-Policy"]

    assert policy("/assets/own-viewer.html").startswith("sandbox allow-scripts;")
    assert policy("/elsewhere/assets/own-viewer.html") == policy("/replay.html")


def test_an_action_reaches_the_viewer_as_text_that_is_no_markup():
    game = find_game("kaggle:kore_fleets(episodeSteps=2, size=8)")
    session = game.storage.start_session(b"key", 0)
    for _ in game.sides:
        session.reply(line_of({"action": {"<img src='x'>": '" onload="\\'}}))
    places, score, reason, packed, _ = game.storage.result_of(session)
    match = SimpleNamespace(places=places, score=score, reason=reason, packed=packed, fault_seats=[], names=["a", "b"])
    fields = own_viewer_fields(game, match, b"key")["own_viewer"]
    replay = json.loads(zlib.decompress(base64.b64decode(fields["replay"])))
    assert replay["steps"][1][0]["action"] == {"\u2039img src=\u2019x\u2019\u203a": "\u201d onload=\u201d\\"}
    assert fields["steps"] == [0, 1]


@pytest.mark.parametrize("name", slow(*KINDS))
def test_every_games_viewer_draws_without_the_network(name, browser, tmp_path):
    game = f"kaggle:{name}(episodeSteps=10)"
    with api.run(["random"] * 2, game=game, matches=2, jobs=1, out=tmp_path, chart=False, progress=False) as results:
        write_report(results, tmp_path / "report", 4)
    page, _, problems = watch(browser, f"{tmp_path.as_uri()}/report/replay.html#match=1a&play=last")
    page.context.close()
    # Crawl has buttons of its own, which are out of reach in any case.
    assert [problem for problem in problems if "event handler" not in str(problem)] == []


@pytest.mark.parametrize("name", slow("hungry_geese", "halite", "kore_fleets", "rps"))
def test_a_ladder_takes_the_starter_that_it_hands_out_and_shows_its_matches(name, browser, tmp_path):
    server = Server(tmp_path, f"game: kaggle:{name}(episodeSteps=6)\nmatches: 4\nprecision: 1000\njobs: 1\n")
    try:
        ann = server.newcomer("Ann")
        assert ann.enter(ann.ask("/starters/python").content, "main.py")["status"] == "playing"
        wait_for(lambda: server.standings().get("Ann", {}).get("matches"))
        page, _, problems = watch(browser, f"{server.url}/replay.html#match=1a&play=last")
        page.context.close()
        assert problems == []
    finally:
        server.stop()
