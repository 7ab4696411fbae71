"""Reports and feedback pages of a game with large pictures."""

import tracemalloc
from pathlib import Path

import pytest
from playwright.sync_api import expect
from scripts import write
from tools import slow

from arena.game.finding import find_game
from arena.report.web.site import write_report
from arena.results import Results

KB = 1 << 10
MAP = """
from arena.game import Game, Outcome

class Map(Game):
    \"""Each play redraws some of the rows, of 40 letters each.\"""
    options = {"plays": 40, "rows": 2000, "redrawn": 3}

    def set_up(self, random):
        self.random, self.played = random, 0
        self.rows = [random.randbytes(20).hex() for _ in range(self.options["rows"])]

    def seat_on_turn(self): return self.played % 2
    def view(self, seat): return {}
    def legal_plays(self): return [{"n": 0}, {"n": 1}]
    def outcome(self): return Outcome(0) if self.played == self.options["plays"] else None
    def picture(self, seat): return "\\n".join([f"<è🂡> {seat} " + "." * self.played * 9, "", *self.rows])

    def apply(self, play):
        self.played += 1
        for row in self.random.sample(range(len(self.rows)), self.options["redrawn"]):
            self.rows[row] = self.random.randbytes(20).hex()
"""


@pytest.fixture
def play(command, monkeypatch):
    """Plays into the folder `cup`, and gives the game."""
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"")  # charts take longer than the rest

    def run(matches, **options):
        flags = [f"--option={name}={value}" for name, value in options.items()]
        flags += ["--game", write("map.py", MAP), "--matches", matches, "--jobs", 1, "--out", "cup"]
        command("run", write("ada.py"), write("bea.py"), *flags)
        return find_game("map.py")

    return run


@pytest.mark.slow
def test_memory_does_not_grow_with_the_number_of_replays(play):
    game, peaks = play(16, plays=2, rows=600, redrawn=600), []
    for replays in (1, 2, 16):  # the first loads what all need
        with Results("cup") as results:
            tracemalloc.start()
            written = write_report(results, f"site-{replays}", replays, game=game)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[2] - peaks[1] < written.size / 4


def test_a_replay_is_little_larger_than_one_picture_and_shows_each_exactly(play, command, visit):
    game = play(2)
    command("report", "cup", "--game", "map.py", "--out", "site")
    with Results("cup") as results:
        match = game.storage.start_session(results.database.key_of(results.database.match("1a").fixture), 0).match
    assert Path("site/replays/1a.js").stat().st_size < 2 * len(match.picture(None))
    page = visit("replay.html#match=1a", site=Path("site").resolve())
    expect(page.locator(".board")).to_be_visible()
    for step in range(1, 41):
        match.apply({})
        if step in (1, 23, 40):
            page.fill("#step", str(step))
            for key, seat in (("1", 1), ("a", None)):
                page.keyboard.press(key)
                assert page.text_content("#picture") == match.picture(seat)


@pytest.mark.parametrize(("options", "watchable"), [*slow(({}, 2)), ({"plays": 12, "rows": 4000, "redrawn": 4000}, 1)])
def test_a_feedback_page_stays_small_and_plays_the_replays_that_fit(play, command, visit, options, watchable):
    play(2, **options)
    command("grade", "cup", "--game", "map.py", "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades")
    (file,) = Path("grades/feedback").resolve().glob("ada*")
    assert file.stat().st_size < (2200 if options else 300) * KB
    page = visit(file.name, site=file.parent)
    expect(page.locator("a.watch")).to_have_count(watchable)
    page.locator("a.watch").last.click()
    expect(page.locator("#picture")).to_contain_text("<è🂡> None")
    assert page.is_visible("#mirror") == (watchable == 2)
