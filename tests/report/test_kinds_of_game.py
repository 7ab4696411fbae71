"""Tables, charts and pages of games with one side, with many, and with a ranking by score."""

import re
from functools import cache
from itertools import combinations, cycle, islice
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from stored import SEED

from arena.game.finding import find_game
from arena.game.session import line_of
from arena.referee.faults import Fault
from arena.report.charts import Charts
from arena.report.estimates import Estimate
from arena.report.web.folder import write_files
from arena.report.web.site import Site
from arena.results import Results
from arena.results.privacy import Privacy
from arena.store.records import Fixture, MatchRecord, Rotation, Settings, seating
from arena.store.seeds import rotation_key
from arena.store.writer import Entry, open_writer
from arena.text import ordinal

RACE = Path(__file__).with_name("race.py")
PACES = {"the_fastest_of_all_4": 3, "second_best_runner_4": 2, "a_slow_and_late_bot4": 1, "standing_quite_still": 0}
FAULTS = {"a_slow_and_late_bot4": (1, "timeout"), "standing_quite_still": (2, "crash")}
"""In the first rotation, these forfeit after so many steps."""
SOLO, BY_SCORE, FOUR, TWELVE = (1, False), (2, True), (4, False), (12, False)


def play(game, session, seats, has_faults):
    faults = []
    while (seat := session.seat) >= 0:
        step, kind = FAULTS.get(seats[seat].name, (None, None))
        if has_faults and step == session.match.steps:
            faults.append(Fault(seat, kind, f"the secret of seat {seat}", "", None))
            session.forfeit(seat)
        else:
            session.reply(line_of({"pace": PACES[seats[seat].name]}))
    return MatchRecord(*game.storage.result_of(session)[:4], tuple(faults))


@pytest.fixture(scope="module")
def race_of(tmp_path_factory):
    @cache
    def race(runners, by_score):
        folder = tmp_path_factory.mktemp("race")
        game = find_game(str(RACE)).with_options({"runners": runners, "by_score": by_score})
        settings = Settings(name="race", seed=SEED, protection="sandbox", matches=12, game=game.record())
        settings = replace(settings, rules=game.options)
        with open_writer(folder) as writer:
            bots = writer.begin(settings, [Entry(name, "0" * 12, name, ()) for name in PACES], new_schedule=True)
            tables = [tuple(islice(cycle(table), runners)) for table in combinations(bots, min(runners, len(bots)))]
            rotations = []
            for number in range(12 // runners):
                for table in tables:
                    sessions = enumerate(game.storage.start_rotation(rotation_key(SEED, table, number)))
                    legs = [play(game, each, seating(table, leg, game.sides), number == 0) for leg, each in sessions]
                    fixture = Fixture(len(rotations) + 1, tuple(bot.id for bot in table), number, number + 1)
                    rotations.append(Rotation(fixture, tuple(legs), runners, game.sides))
            writer.add(rotations, {})
        with Results(folder) as results:
            paths = Site(results, game, 30, Privacy(results.database, ())).paths
            write_files(folder / "report", {path: make for path, make in paths.items() if "charts/" not in path})
            standings, matches = results.ranking.standings, list(results.database.matches())
        return SimpleNamespace(folder=folder, site=folder / "report", paths=paths, standings=standings, matches=matches)

    return race


@pytest.mark.parametrize(
    ("figures", "text"),
    [((0.0123, 0.0101, 0.0145), "0.0123"), ((20345.6, 19000, 21691), "20346"), ((-0.001, -2, 2), "0.0")],
)
def test_a_score_is_as_precise_as_its_interval_allows(figures, text):
    assert Estimate.of_score(*figures).text == text


@pytest.mark.parametrize("kind", [SOLO, BY_SCORE, FOUR])
def test_the_standings_fit_80_columns_and_show_what_the_game_is_ranked_by(race_of, command, monkeypatch, kind):
    race = race_of(*kind)
    monkeypatch.setenv("COLUMNS", "80")
    printed = command("stats", race.folder).stdout
    lines = [line for line in printed.splitlines() if re.match(r"\d  ", line)][:4]
    assert max(map(len, lines)) <= 80
    for line, row in zip(lines, race.standings, strict=True):
        _, name, figure, *others = line.split()
        assert name == row.bot
        assert float(figure) == pytest.approx(row.elo if kind == FOUR else row.score, rel=0.03, abs=0.01)
        assert kind != FOUR or f"{row.mean_place:.2f}" in others
    assert ("Elo" in printed, "Head to head" in printed) == (kind == FOUR, kind != SOLO)


def test_matches_finds_a_fault_that_was_not_the_first_and_lists_every_place(race_of, command):
    race = race_of(*FOUR)
    lines = command("matches", race.folder, "--bot", "standing_quite_still", "--kind", "crash").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["1a", "1b", "1c", "1d"]
    for line, match in zip(lines, race.matches, strict=False):
        assert match.fault.kind == "timeout" and "(timeout)" in line and "(crash)" in line
        assert all(f"{ordinal(place)} {name}" in line for place, name in zip(match.places, match.names, strict=True))
    assert not command("matches", race.folder, "--bot", "standing_quite_still", "--kind", "timeout").stdout


def test_the_terminal_shows_a_seat_every_forfeit_but_only_its_own_message(race_of, command):
    race = race_of(*FOUR)
    first, second = race.matches[0].faults
    printed = command("replay", race.folder, "1a", "--game", RACE, "--seat", str(second.seat)).stdout
    assert second.message in printed and first.message not in printed and first.kind in printed


def test_a_solo_task_has_charts_of_its_scores_and_none_of_head_to_head(race_of):
    race = race_of(*SOLO)
    assert {path for path in race.paths if "charts/" in path} == {"charts/ratings.svg", "charts/history.svg"}
    with Results(race.folder) as results:
        charts = Charts(results)
        svg = charts.render("overview", "svg").decode()
        assert [bot.rating.value for bot in charts.bots] == [row.score for row in race.standings]
        assert all(f">{bot.rating.text}<" in svg and charts.history.courses[bot.name] for bot in charts.bots)
    assert "Elo" not in svg


@pytest.mark.parametrize("kind", [SOLO, FOUR, pytest.param(BY_SCORE, marks=pytest.mark.slow)])
def test_pages_fit_a_phone_and_leave_out_what_the_game_lacks(race_of, visit, kind):
    site = race_of(*kind).site
    page = visit("index.html", site=site, phone=True)
    assert ("Mean place" in page.text_content("thead")) == (kind == FOUR)
    for path in ("index.html", "replays.html", next(site.glob("bots/standing*"))):
        page.goto((site / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        assert kind == FOUR or "Elo" not in page.text_content("main")


def test_the_viewer_goes_from_fault_to_fault_and_ends_with_every_place(race_of, visit):
    race = race_of(*FOUR)
    match = race.matches[2]
    first, second = match.faults
    page = visit("replays.html", site=race.site)
    page.get_by_role("link", name="match 1c").click()
    expect(page.locator("#fault")).to_contain_text(first.message)
    assert (page.input_value("#step"), page.locator(".plays > *").count()) == ("1", 4)
    page.keyboard.press("f")
    assert page.input_value("#step") == "2" and second.message in page.inner_text("#fault")
    assert "stand-in" in page.inner_text("#caption")
    page.keyboard.press("End")
    page.keyboard.press(str(second.seat))
    assert second.message in page.inner_text("#viewer") and first.message not in page.inner_text("#viewer")
    results = page.locator("#scoreline .team > b").all_inner_texts()
    assert [text.split()[0] for text in results] == list(map(ordinal, match.places))
    assert page.locator("#rotation a").all_inner_texts() == ["1a", "1b", "1d"]


def test_the_viewer_reaches_a_late_match_and_a_seat_above_nine(race_of, visit):
    page = visit("replay.html#match=1l&seat=10", site=race_of(*TWELVE).site, phone=True)
    expect(page.locator("#picture")).to_contain_text("Seat 10 ")
    page.keyboard.press("v")
    expect(page.locator("#picture")).to_contain_text("Seat 11 ")
    assert page.locator("#scoreline .team").count() == 12
