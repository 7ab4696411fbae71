import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from stored import deals_of

from arena.report.web.profiles import page_path
from arena.results.export import match_line
from arena.scopa import GameState, Play


@pytest.fixture
def match(contest):
    return next(match for match in contest.results.database.matches() if len(deals_of(match)) > 2 and not match.fault)


def replay(visit, match, position="", **options):
    page = visit(f"replay.html#match={match.id}{position}", **options)
    expect(page.locator("#felt")).to_be_visible()
    return page


def cards(page, selector):
    return page.eval_on_selector_all(f"{selector}[data-card]", "nodes => nodes.map(node => node.dataset.card)")


def column(page, number):
    return page.locator(f"table >> nth=0 >> tbody tr:visible > :nth-child({number})").all_inner_texts()


def test_every_page_fits_a_phone_and_shows_names_as_text(visit, contest):
    hostile = next(m for m in contest.results.database.matches() if contest.markup in [bot.name for bot in m.seats])
    page = visit("index.html", phone=True)
    bots = [page_path(name) for name in (contest.markup, "W" * 70, "broken")]
    for address in ("index.html", "charts.html", "replays.html", *bots, f"replay.html#match={hostile.id}&play=last"):
        page.goto(f"{contest.site.as_uri()}/{address}")
        expect(page.locator("h1")).not_to_be_empty()
        assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0, (
            address
        )
        assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.hasAttribute('alt'))")
        assert contest.markup in page.title()
    expect(page.locator("#scoreline")).to_contain_text(contest.markup)


def test_the_leaderboard_sorts_by_number_and_by_name(visit, contest):
    page = visit("index.html")
    rated = contest.results.ranking.standings[:-1]
    assert column(page, 2) == [row.bot for row in rated]
    page.get_by_role("button", name="Margin").click()
    assert column(page, 2) == [row.bot for row in sorted(rated, key=lambda row: -row.margin)]
    page.get_by_role("button", name="Margin").press("Enter")
    assert column(page, 2) == [row.bot for row in sorted(rated, key=lambda row: row.margin)]
    expect(page.locator("[aria-sort=ascending]")).to_have_text("Margin")
    page.get_by_role("button", name="Bot").click()
    assert column(page, 2)[-3:] == ["best", "Niccolò 中文", "W" * 70]


def test_the_filter_ignores_case_and_accents(visit):
    page = visit("replays.html")
    page.get_by_role("searchbox").fill("NICCOLO best")
    assert len(column(page, 1)) == 4


def test_going_back_keeps_the_filter_and_the_order(visit):
    page = visit("replays.html")
    page.get_by_role("searchbox").fill("niccolo best")
    page.get_by_role("button", name="Score").click()
    before = column(page, 1)
    page.locator("a.watch:visible").first.click()
    expect(page.locator("#felt")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("niccolo best")
    assert column(page, 1) == before != sorted(before)


def test_matches_that_do_not_count_are_marked(visit, contest):
    page = visit("replays.html")
    page.get_by_role("searchbox").fill("not counted")
    uncounted = [match.id for match in contest.results.database.matches() if not match.rated]
    assert page.locator("a.watch:visible").all_inner_texts() == uncounted
    assert page.locator("a.watch").count() - len(uncounted) == contest.results.ranking.matches
    page.locator("a.watch:visible").first.click()
    expect(page.locator("#uncounted")).to_be_visible()


def test_stepping_shows_each_play_as_the_rules_have_it(visit, contest, match):
    page = replay(visit, match)
    deal = deals_of(match)[0]
    state = GameState(contest.results.database.game.display.rules, *deal.layout)
    look = """() => ({
        cards: ["#table ", "#table .taken", ...[0, 1, 2, 3].map(seat => `[data-seat="${seat}"] `)]
            .map(place => [...document.querySelectorAll(`${place}[data-card]`)].map(node => node.dataset.card)),
        scopa: !document.getElementById("shout").hidden})"""
    for _, card, take in deal.plays:
        table = [*state.table, card]
        scopa = state.play(Play(card, take))
        page.keyboard.press("ArrowRight")
        expected = [table, [*take, card] if take else [], *map(list, state.hands)]
        assert page.evaluate(look) == {"cards": expected, "scopa": scopa}
    assert sum(state.scope) > 0
    page.keyboard.press("ArrowRight")
    for item, ours, theirs in zip(deal.points[0]._fields, *deal.points, strict=True):
        won = page.locator("#verdict tr", has_text=item).locator("b")
        expect(won).to_have_text([f"+{points}" if points else "·" for points in (ours, theirs)])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".score b")).to_have_text(f"{deal.points[0].total} \N{EN DASH} {deal.points[1].total}")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#verdict")).to_be_visible()


def test_one_seats_view_holds_no_hidden_card(visit, contest, match):
    page = replay(visit, match, "&deal=2&play=6&seat=3")
    deal = json.loads(match_line(match, contest.results.database.game))["deals"][1]
    played = {play["card"] for play in deal["plays"][:6]}
    assert cards(page, ".south ") == [card for card in deal["hands"][3] if card not in played]
    markup = page.inner_html("#viewer")
    hidden = {card for hand in deal["hands"][:3] for card in hand} - played
    assert [card for card in hidden if f'-{card}"' in markup or f'"{card}"' in markup] == []
    assert page.locator(".back").count() == len(hidden)
    page.keyboard.press("a")
    assert hidden < set(cards(page, ".hand "))


def test_a_position_has_an_address(visit, contest, match):
    page = replay(visit, match)
    for key in ("Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "1"):
        page.keyboard.press(key)
    expect(page).to_have_url(f"{contest.site.as_uri()}/replay.html#match={match.id}&deal=2&play=2&seat=1")
    before = cards(page, "#felt ")
    page.reload()
    expect(page.locator(".south")).to_have_attribute("data-seat", "1")
    assert cards(page, "#felt ") == before != []
    hand = cards(page, ".south ")
    page.get_by_role("link", name="Same cards").click()
    expect(page.locator(".score small")).not_to_contain_text(f"Match {match.id}")
    assert len(set(hand) ^ set(cards(page, ".south "))) <= 2


def test_a_link_is_followed_just_as_the_last_position_is_due_in_the_address(visit, match):
    page = replay(visit, match)
    mirror = page.get_attribute("#mirror", "href").partition("&")[0].removeprefix("#match=")
    # The page's next timer runs after the address has changed, and before the page hears of that.
    page.evaluate("""() => {
        let due;
        window.setTimeout = (action) => void (due = action);
        document.getElementById("forward").click();
        document.getElementById("mirror").click();
        due();
    }""")
    expect(page.locator(".score small")).to_contain_text(f"Match {mirror}")
    expect(page.locator("#step")).to_have_value("1")


def test_playback_runs_pauses_and_stops_at_the_end(visit, match):
    page = replay(visit, match, "&deal=last&play=30")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.get_by_role("button", name="Step forward").click()
    page.keyboard.press("Space")
    page.keyboard.press("Space")
    page.clock.run_for(10_000)
    expect(page.locator("#step")).to_have_value("32")
    page.keyboard.press("Space")
    page.clock.run_for(60_000)
    expect(page.locator("#caption")).to_contain_text(f"{match.score[0]} \N{EN DASH} {match.score[1]}")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    for key in ("Shift+ArrowLeft",) * len(deals_of(match)) + ("s",):
        page.keyboard.press(key)
    expect(page.locator("#shout")).to_have_text("Scopa!")
    expect(page.locator("#shout")).to_be_visible()


def test_a_phone_steps_by_tap_and_swipe_without_scrolling(visit, match):
    page = replay(visit, match, phone=True)
    forward = page.get_by_role("button", name="Step forward")
    box = forward.bounding_box()
    assert min(box["width"], box["height"]) >= 44 and box["y"] + box["height"] <= 700
    if page.context.browser.browser_type.name == "chromium":
        forward.tap()
        touch = page.context.new_cdp_session(page)
        for kind, points in (("Start", [{"x": 250, "y": 300}]), ("Move", [{"x": 120, "y": 305}]), ("End", [])):
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    else:  # Playwright cannot touch Firefox's screen, so the page is sent the events
        forward.click()
        for kind, x in (("touchstart", 250), ("touchend", 120)):
            send = "(on, [kind, more]) => on.dispatchEvent(Object.assign(new Event(kind), more))"
            points = [{"clientX": x, "clientY": 300}]
            page.locator(".board").evaluate(send, [kind, {"touches": points, "changedTouches": points}])
    expect(page.locator("#step")).to_have_value("2")


def test_a_fault_leads_to_the_moment_of_the_forfeit(visit, contest):
    page = visit(page_path(contest.faulty))
    message = page.locator(".fault pre").first.inner_text()
    page.locator(".fault a").first.click()
    expect(page.locator("#fault")).to_have_text(message)
    expect(page.locator("#caption")).to_contain_text("wins by forfeit")
    expect(page.locator(".seat.active")).to_contain_text(contest.faulty)


@pytest.mark.parametrize("fragment", ["", "#match=9999a", "#match=../assets/tables"])
def test_a_missing_replay_says_so(visit, fragment):
    expect(visit(f"replay.html{fragment}").get_by_text("holds no such match")).to_be_visible()


def test_a_web_host_serves_it_from_a_subfolder_one_replay_at_a_time(browser, contest):
    handler = partial(SimpleHTTPRequestHandler, directory=contest.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_context() as context:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page, answers = context.new_page(), []
        page.on("response", lambda answer: answers.append(answer))
        page.goto(f"http://127.0.0.1:{server.server_port}/report/")
        page.get_by_role("link", name="Watch a match").click()
        expect(page.locator(".hand [data-card]")).to_have_count(40)
        page.keyboard.press("ArrowRight")
        expect(page.locator("#table [data-card]")).to_have_count(1)
        server.shutdown()
    assert [answer.url for answer in answers if answer.status >= 400] == []
    assert sum("/replays/" in answer.url for answer in answers) == 1
