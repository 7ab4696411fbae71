"""A person at the table, in a browser."""

import json

import pytest
from commands import wait_for
from playwright.sync_api import expect
from serving import Server
from small_games import BRISCOLA, bot

from arena.server.database import ServerDatabase

QUIET = "matches: 2\nprecision: 1000\njobs: 1\n"
TAPPABLE = ".board [role=button]"


@pytest.fixture
def sit(browser, tmp_path):
    """Starts a server, and gives it with a phone at its table. None is the person's seat."""
    context = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True, reduced_motion="reduce")
    servers, problems = [], []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))

    def sit_down(contest, seats):
        servers.append(server := Server(tmp_path, contest + QUIET))
        server.ann, page = server.newcomer("Ann"), context.new_page()
        page.goto(f"{server.url}/signin#{server.ann.token}")
        page.get_by_role("link", name="Play", exact=True).tap()
        page.get_by_role("button", name="Sit down").wait_for()
        wait_for(lambda: "<option" in server.ann.ask("/play").text)
        with ServerDatabase(server.out) as database:
            insert = "INSERT INTO tables (person, seats) SELECT id, ? FROM people WHERE name = 'Ann'"
            database.execute(insert, json.dumps(seats))
        page.goto(f"{server.url}/table")
        return server, page

    yield sit_down
    context.close()
    for server in servers:
        server.stop()
    assert not problems


@pytest.mark.slow
def test_chess_by_taps_and_keys_at_a_table_that_notices_what_happens_around_it(sit, tmp_path):
    bot(tmp_path, "pacer", 'max(legal, key=lambda play: play["name"] in ("Nh6", "Ng8"))')
    server, page = sit("game: openspiel:chess\nbots: [pacer.py]\n", ["pacer", None])

    def square(name, tab=page):
        return tab.get_by_role("button", name=name, exact=True)

    def move(start, end, tab=page):
        square(start, tab).tap()
        square(end, tab).tap()

    square("e2").tap()  # and then another piece after all
    move("a2", "a4")
    square("a4").press("Enter")
    expect(square("a5")).to_be_focused()
    page.keyboard.press("Enter")
    expect(square("a5")).to_be_focused()
    page.keyboard.press("ArrowDown")
    expect(square("a1")).to_be_focused()

    other = page.context.new_page()
    other.goto(page.url)
    move("a5", "a6", other)
    expect(square("a6")).to_be_visible()
    other.close()

    page.context.set_offline(True)
    expect(page.locator("#caption")).to_contain_text("cannot be reached")
    expect(page.locator(TAPPABLE)).to_have_count(0)
    page.context.set_offline(False)

    move("a6", "b7")
    move("b7", "a8")
    expect(page.locator("#choices button")).to_have_count(4)
    page.get_by_role("button", name="Knight").tap()
    expect(page.locator("#log")).to_contain_text("5. bxa8=N")

    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Leave the table").tap()
    assert asked.value.type == "confirm"
    server.ann.submit("/table/leave?table=0")  # as from the page of an earlier table
    assert server.ann.ask("/table/position").json["ending"] is None


@pytest.mark.slow
def test_a_game_of_chess_is_won_by_tapping(sit, tmp_path):
    bot(tmp_path, "fool", 'max(legal, key=lambda play: (play["name"] == "f3", play["name"] == "g4"))')
    _, page = sit("game: openspiel:chess\nbots: [fool.py]\n", [None, "fool"])
    for square in ("e7", "e5", "d8", "h4"):
        page.get_by_role("button", name=square, exact=True).tap()
    expect(page.locator("#caption")).to_contain_text("You win (Checkmate)")


@pytest.mark.slow
def test_the_table_tells_of_a_restart_during_the_persons_turn(sit):
    server, page = sit("game: openspiel:tic_tac_toe\nbots: [random]\n", [None, "random"])
    expect(page.locator(TAPPABLE)).to_have_count(9)
    server.stop()
    expect(page.locator("#caption")).to_contain_text("cannot be reached")
    server.start()
    expect(page.locator("#caption")).to_contain_text("restarted")
    expect(page.locator(TAPPABLE)).to_have_count(0)


@pytest.mark.slow
def test_a_reload_keeps_a_deals_scoring_and_the_second_seats_score_comes_first(sit):
    server, page = sit("bots: [greedy]\nrules: {preset: scopa, target: 21}\n", ["greedy", None])

    def next_turn():
        return wait_for(lambda: (seen := server.ann.ask("/table/position").json).get("legal") and seen)

    page.goto("about:blank")
    while len((position := next_turn())["deals"]) == 1:
        server.ann.submit("/table/choice", step=position["step"], choice=0)
    page.goto(f"{server.url}/table")
    theirs, own = position["deals"][0]["after"]
    expect(page.locator("#verdict .total").last.locator("td")).to_have_text([str(own), str(theirs)])
    expect(page.locator(".score b")).to_have_text(f"{own} \N{EN DASH} {theirs}")
    expect(page.locator("#scoreline .team").first).to_have_text("Ann")
    page.get_by_role("button", name="Next deal").tap()
    expect(page.locator(TAPPABLE)).to_have_count(3)


@pytest.mark.slow
def test_the_table_tells_of_the_idle_limit_during_the_persons_turn(sit):
    _, page = sit("game: openspiel:tic_tac_toe\nbots: [random]\ntables: {idle_time: 5s}\n", [None, "random"])
    expect(page.locator(TAPPABLE)).to_have_count(9)
    expect(page.locator("#caption")).to_contain_text("away for too long")
    expect(page.locator(TAPPABLE)).to_have_count(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    ["openspiel:connect_four", "kaggle:connectx", "openspiel:leduc_poker", "openspiel:universal_poker", BRISCOLA],
    ids=str,
)
def test_a_match_is_played_to_its_end_by_tapping(sit, game):
    server, page = sit(f"game: {game}\nbots: [random]\n", ["random", None])
    offers = page.locator(f"{TAPPABLE}, #choices > *")
    while offers.last.text_content() != "Play again":
        offers.last.tap()
    assert "winner" in server.ann.ask("/table/position").json
