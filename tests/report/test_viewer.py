"""The replay viewer in every kind of game."""

import json
import re

import pytest
from click.testing import CliRunner
from commands import wait_for
from playwright.sync_api import expect
from stored import deals_of, store
from tools import slow
from wide_games import RACE

from arena import api
from arena.cli.main import main
from arena.game.finding import find_game
from arena.game.json_session import unpack_plays
from arena.report.web.folder import write_files
from arena.report.web.profiles import page_path
from arena.report.web.site import Site
from arena.results import Results
from arena.results.privacy import Privacy
from arena.scopa import GameState, Play, Rules, Stats


def watch(visit, report, match, position="", **options):
    page = visit(f"replay.html#match={match.id}{position}", site=report.site, **options)
    expect(page.locator(".board")).to_be_visible()
    return page


@pytest.mark.parametrize("game", ["scopa", "briscola"])
def test_a_forfeit_opens_at_its_fault_which_other_seats_cannot_read(visit, report_of, game):
    report = report_of(game)
    fault = report.forfeit.fault
    page = visit("replays.html", site=report.site)
    page.get_by_role("link", name=f"match {report.forfeit.id}").click()
    expect(page.locator("#fault")).to_have_text(fault.message)
    for seat in range(len(report.game.sides)):
        page.keyboard.press(str(seat))
        assert (fault.message in page.text_content("body")) == (seat == fault.seat)
        assert page.is_visible("#withheld") == (seat != fault.seat)
    page.keyboard.press("a")
    page.keyboard.press("Home")
    expect(page.locator("#fault")).to_be_hidden()
    page.click("#to-fault")
    expect(page.locator("#fault")).to_have_text(fault.message)


@pytest.mark.parametrize("game", ["scopa", *slow("briscola")])
def test_space_skipping_and_downloading(visit, report_of, game, downloads):
    report = report_of(game)
    page = watch(visit, report, report.finished, "&play=3")
    expect(page.locator("#to-fault")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    page.locator(".skip").press("Enter")
    expect(page.locator("main")).to_be_focused()
    page.reload()
    expect(page.locator("#step")).to_have_value("4")

    for control, value, label in (("#speed", "2400", "Pause"), ("#seat", "1", "Play")):
        page.focus(control)
        page.select_option(control, value)
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_attribute("aria-label", label)
        expect(page.locator(control)).to_have_value(value)

    earlier = set(downloads.iterdir())
    page.click("#download")
    lines = CliRunner().invoke(main, ["export", str(report.folder)]).stdout.splitlines(keepends=True)

    def saved():
        page.wait_for_timeout(20)
        return [
            file.read_text()
            for file in set(downloads.iterdir()) - earlier
            if file.suffix in ("", ".json") and file.stat().st_size
        ]

    assert wait_for(saved) == [one for one in lines if json.loads(one)["match"] == report.finished.id]


# For each step of the last deal: whatever is off the screen, cut off, tiny, or lies over another part.
MISFITS = """() => {
    const box = (node) => node.getBoundingClientRect();
    const within = (a, b) => a.left >= b.left - 1 && a.top >= b.top - 1 && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
    const overlap = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left) + 1 && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) + 1;
    const shown = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const found = new Set(), slider = document.getElementById("step");
    for (let step = 0; step <= slider.max; step++) {
        Object.assign(slider, { value: step }).dispatchEvent(new Event("input"));
        const note = (what, node) => found.add(`${what}: ${node.id || node.className}`);
        const parts = shown("#scoreline, .board, #caption, .controls :is(button, input, select)");
        for (const node of parts) if (!within(box(node), new DOMRect(0, 0, innerWidth, innerHeight))) note("off", node);
        for (const node of shown(".board .card")) if (!within(box(node), box(shown(".board")[0]))) note("out", node);
        for (const node of shown(".board .card")) if (box(node).width < 22) note("tiny", node);
        for (const group of [parts, shown(".hand, .plate, #shout, #table .card:not(.played)")])
            for (const node of group) if (group.some((other) => other !== node && overlap(box(node), box(other)))) note("over", node);
        for (const node of shown("#caption, #picture, #verdict, html"))
            if (node.scrollWidth > node.clientWidth || (node.id && node.scrollHeight > node.clientHeight + 1)) note("cut", node);
    }
    return [...found];
}"""  # noqa: E501


@pytest.mark.parametrize(
    "game",
    ["scopa", "briscola", *slow("two with a stock", "four with a stock", "noughts", "connect four", "kuhn poker")],
)
def test_board_caption_and_controls_fit_a_phone_either_way_up(visit, report_of, game):
    report = report_of(game)
    page = watch(visit, report, report.finished, "&deal=last", phone=True)
    for width, height in ((360, 640), (390, 844), (844, 390), (667, 375)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(MISFITS) == [], (width, height)


@pytest.mark.parametrize("game", ["briscola", "phantom noughts", *slow("connect four")])
def test_each_seat_sees_the_games_own_picture_for_it_and_no_other(visit, report_of, game):
    report = report_of(game)
    match = report.game.storage.start_session(report.keys[report.finished.id], 0).match
    page = watch(visit, report, report.finished)
    assert page.is_visible("#seat") == (game != "connect four")
    for made in unpack_plays(report.finished.packed)["plays"][:2]:
        match.apply(made["play"])
        page.keyboard.press("ArrowRight")
        for key, seat in (("0", 0), ("1", 1), ("a", None)):
            page.keyboard.press(key)
            if drawing := match.drawing(seat):
                shown = page.evaluate("drawing.decode().then(() => decodeURIComponent(drawing.src))")
                assert re.findall("<use.*?>", shown) == re.findall("<use.*?>", drawing)
                assert "Seat " not in shown and "<img" not in shown
                assert "seat" not in page.inner_text("#caption").lower()
            else:
                assert page.text_content("#picture") == match.picture(seat).rstrip()
                assert page.inner_text("#caption").endswith(made["play"]["name"]) == (seat in (None, made["seat"]))


def test_no_script_in_a_drawing_runs(visit, report_of):
    report = report_of("noughts")
    assert "<script>" in report.game.storage.start_session(b"", 0).match.drawing(None)
    page = watch(visit, report, report.finished)
    page.evaluate("drawing.decode()")
    assert page.title() != "run" and not page.locator(".board svg").count()


@pytest.mark.parametrize("game", ["scopa", *slow("briscola")])
def test_on_a_phone_a_faults_cause_is_in_sight_and_long_names_differ(visit, report_of, game):
    report = report_of(game)
    page = watch(visit, report, report.forfeit, "&play=fault", phone=True)
    expect(page.locator("#fault")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Home")
    page.click("#to-fault")
    expect(page.locator("#fault")).to_be_in_viewport(ratio=1)
    in_sight = """(names) => {
        const match = { seats: names.map((name) => ({ name })), sides: [0, 1] };
        drawScoreline(match, "v");
        const letters = (node) => [...node.querySelectorAll("span")].flatMap((span) => [...span.textContent].filter((_, at) => {
            const range = new Range();
            range.setStart(span.firstChild, at), range.setEnd(span.firstChild, at + 1);
            return range.getBoundingClientRect().right <= span.getBoundingClientRect().right + 1;
        })).join("");
        return [[...document.querySelectorAll("#scoreline bdi")].map(letters), names.map((name) => shortName(match, name))];
    }"""  # noqa: E501
    for pattern in ("a_very_long_name_of_a_bot_%s", "a_very_long_name_%s_of_a_bot_that_goes_on"):
        for one, other in page.evaluate(in_sight, [pattern % 1, pattern % 2]):
            assert "1" in one and "2" in other


def test_a_sweep_that_is_no_scopa_says_why(visit, report_of):
    report = report_of("scopa")
    state = GameState.of(report.game.display.rules, (deal := deals_of(report.finished)[0]).layout)
    page = watch(visit, report, report.finished)
    for _, card, take in deal.plays[:-1]:
        is_sweep = bool(take) and take == state.table and card.rank == 1
        state.play(Play(card, take))
        page.keyboard.press("ArrowRight")
        assert ("no scopa" in page.inner_text("#caption")) == is_sweep
        if is_sweep:
            return
    pytest.fail("this deal has no such sweep")


def test_a_game_with_a_drawing_and_draws_shows_no_points(visit, report_of):
    report = report_of("noughts")
    drawn = next(match for match in report.matches if match.winner is None)
    page = watch(visit, report, drawn, "&play=last")
    expect(page.locator("#ending")).to_contain_text("draw")
    expect(page.locator("#picture")).to_be_hidden()
    expect(page.locator("#seat")).to_be_hidden()
    assert page.evaluate("drawing.decode().then(() => decodeURIComponent(drawing.src).match(/<text/g).length)") == 9
    assert not any(char.isdigit() for char in page.inner_text(".score b"))
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("thead")).to_contain_text("Drawn")
    assert "Margin" not in page.text_content("main")


@pytest.mark.parametrize("game", ["kuhn poker", *slow("noughts", "briscola")])
def test_other_games_pages_fit_a_phone_and_have_no_empty_column(visit, report_of, game):
    report = report_of(game)
    page = visit("index.html", site=report.site, phone=True)
    assert ("Elo" in page.inner_text("thead")) == (game != "kuhn poker")
    empty = """[...document.querySelectorAll("thead th")].filter((head) =>
        [...head.closest("table").tBodies[0].rows].every((row) => !row.cells[head.cellIndex].innerHTML.trim()))"""
    for path in ("index.html", "replays.html", *report.site.glob("bots/*")):
        page.goto((report.site / path).as_uri())
        beyond = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        assert page.evaluate(f"[{beyond}, {empty}.length]") == [0, 0], path


@pytest.mark.parametrize("game", ["two with a stock", *slow("four with a stock")])
def test_a_seat_sees_its_hand_of_the_moment_and_nothing_of_the_stock(visit, report_of, game):
    report = report_of(game)
    rules = report.game.display.rules
    deal = deals_of(report.finished, rules)[0]
    state, seen = GameState.of(rules, deal.layout), set(deal.layout.table)
    page = watch(visit, report, report.finished, "&seat=1")
    look = """() => ({
        hand: [...document.querySelectorAll(".south [data-card]")].map((node) => node.dataset.card),
        backs: document.querySelectorAll(".back").length,
        stock: document.getElementById("stock").textContent,
        cards: document.getElementById("viewer").innerHTML.match(/(?<="|card-)\\d+[dcsb](?=")/g)})"""
    for _, card, take in deal.plays[:14]:
        state.play(Play(card, take))
        hands, stock = list(map(list, state.hands)), state.stock
        seen.add(card)
        page.keyboard.press("ArrowRight")
        shown = page.evaluate(look)
        assert (shown["hand"], shown["backs"]) == (hands[1], sum(map(len, hands)) - len(hands[1]))
        assert shown["stock"] == f"Stock: {stock}"
        assert set(shown["cards"]) == seen | set(hands[1])


def test_a_tap_explains_each_item_with_the_cards_that_made_it(visit, contest):
    rules = contest.results.database.game.display.rules
    match, deal = next(
        (match, deal)
        for match in contest.results.database.matches()
        if (deal := deals_of(match)[0]).points and any(points.napula and points.scope for points in deal.points)
    )
    state, scope = GameState.of(rules, deal.layout), ([], [])
    for seat, card, take in deal.plays:
        scope[seat % 2].extend([card] * state.play(Play(card, take)))
    page = visit(f"replay.html#match={match.id}&play=last", phone=True)

    def explained(item):
        page.locator("#verdict").get_by_role("button", name=item).click()
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text(page.text_content(f"#rules #about-{item}"))
        chips = "teams => teams.map(team => [...team.querySelectorAll('.chip')].map(chip => chip.dataset.chip))"
        cards, text = dialog.locator("section").evaluate_all(chips), dialog.inner_text()
        dialog.get_by_role("button").click()
        return cards, text

    piles = [set(pile) for pile in state.captured]
    assert explained("scope")[0] == list(scope)
    assert list(map(set, explained("cards")[0])) == piles
    assert list(map(set, explained("coins")[0])) == [{card for card in pile if card.suit == "d"} for pile in piles]
    assert explained("settebello")[0] == [["7d"] * ("7d" in pile) for pile in piles]
    assert explained("napula")[0] == [[f"{rank + 1}d" for rank in range(points.napula)] for points in deal.points]
    cards, text = explained("primiera")
    for pile, best in zip(state.captured, cards, strict=True):
        stats = Stats.of(pile.bits)
        assert set(best) <= set(pile) and Stats.of(type(pile)(best).bits).primiera == stats.primiera
        assert " + ".join(str(value) for value in stats.primiera if value) in text


@pytest.mark.parametrize("game", ["scopa", "plays made at once"])
def test_a_mark_is_beside_its_play_for_its_own_seat_and_stays_text(visit, tmp_path, game):
    if game == "scopa":
        store(tmp_path, {"ada": 0, "bo": 0}, pairs=1, rules=Rules(target=1))
        rules = None
    else:
        judge = "return [(play['pace'], '<b>dawdled</b>') if play['pace'] < 2 else 2 for play in plays]"
        (rules := tmp_path / "race.py").write_text(f"{RACE}\n    def judge(self, view, plays, random): {judge}")
        api.run(
            ["random", "random"], game=rules, matches=4, jobs=1, seed=1, out=tmp_path, chart=False, progress=False
        ).close()
    with Results(tmp_path) as results:
        bot, played = results.database.bots[1].name, rules and find_game(str(rules))
        found = api.review(tmp_path, bot, deals=1, game=rules, jobs=1, progress=False).mistakes
        played = results.database.settings.game_with_rules(played)
        paths = Site(results, played, 4, Privacy(results.database, ()), mistakes={bot: found}).paths
        write_files(tmp_path / "report", {path: make for path, make in paths.items() if "charts/" not in path})
    worst = found[0]
    page = visit(page_path(bot), site=tmp_path / "report")
    page.locator("a.mistake").first.click()
    expect(page.locator("#remarks")).to_contain_text(worst.remark().text)
    step = worst.play if game == "scopa" else (worst.play + 3) // 4
    expect(page.locator("#step")).to_have_value(str(step))
    if game == "scopa":  # the other has no secrets
        page.keyboard.press(str(worst.seat ^ 1))
        expect(page.locator("#remarks")).to_be_hidden()
        expect(page.locator("#mistakes span")).to_have_count(0)
    page.keyboard.press("a")
    page.keyboard.press("Home")
    expect(page.locator("#mistakes span")).to_have_count(len(found))
    page.keyboard.press("m")
    expect(page.locator("#remarks")).to_contain_text(min(found, key=lambda each: each.play).remark().text)


NOTING = """
from arena.sdk import Play, note, run

def play(view):
    note(f"<b>at {view.deal}.{view.play}</b>", lead=view.play - 20, __proto__=view.deal)
    return view.legal[0] if view.deal == 1 or view.play < 9 else Play.of("1d", "1c 1s 1b")

run(play)
"""


def test_notes_are_beside_their_plays_and_charted_only_where_logs_are_shown(visit, command, tmp_path):
    (tmp_path / "noting.py").write_text(NOTING)
    command("run", tmp_path / "noting.py", "greedy", "--matches", 2, "--jobs", 1, "--seed", 1, "--out", "out")
    with Results("out") as results:
        said = results.notes().query("match == '1a' and field == 'text'")
        for folder, include in (("public", ()), ("own", ("logs",))):
            paths = Site(results, find_game(), 2, Privacy(results.database, include)).paths
            write_files(tmp_path / folder, {path: make for path, make in paths.items() if "charts/" not in path})
    assert "at 1." not in (tmp_path / "public/replays/1a.js").read_text()
    first, last = said.iloc[0], said.iloc[-1]
    assert all(text in command("replay", "out", "1a").stdout for text in (first.text, last.text))
    assert "at 1." not in command("replay", "out", "1a", "--seat", first.seat ^ 1).stdout
    assert last.text in command("rerun", "out", "1a", status=1).stdout

    page = visit(f"replay.html#match=1a&deal=1&play={first.play}", site=tmp_path / "own")
    expect(page.locator("#remarks")).to_contain_text(f"{first.text} · lead {first.play - 20}")
    expect(page.locator("#note-field option")).to_have_text(["lead", "__proto__"])
    lines = page.locator("#note-lines polyline")
    assert sum(len(line.get_attribute("points").split()) - 1 for line in lines.all()) == len(said)
    page.locator("#note-field").select_option("__proto__")
    expect(page.locator("#note-high")).to_have_text("2")
    chart = page.locator("#note-lines")
    chart.click(position={"x": chart.bounding_box()["width"] - 1, "y": 5})
    expect(page.locator("#remarks")).to_contain_text(last.text)  # of the reply that forfeited
    page.keyboard.press(str(first.seat ^ 1))
    expect(page.locator("#note-chart")).to_be_hidden()
