"""From a download to the gradebook, the feedback pages and the public report, with no step by hand."""

import base64
import html
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from classes.downloads import PLATFORMS, Pupil, bot, download, messy_class
from classes.gradebooks import read_gradebook, text_of
from commands import arena
from playwright.sync_api import expect, sync_playwright
from scripts import script, write_zip
from tools import chromium

from arena.store.reader import Database

BRISCOLA = Path(__file__).parents[2] / "examples" / "briscola" / "briscola.py"
MARKUP = "</script><img src=x onerror=document.title=1>"
GAMES = {
    "moodle": (("--rules", "scopa", "--target", 3), ("random", "greedy")),
    "canvas": (("--game", BRISCOLA), ("random",)),
    "blackboard": (("--game", "openspiel:tic_tac_toe"), ("random",)),
    "brightspace": (("--target", 3), ("greedy",)),
    "gradescope": (("--game", "openspiel:tic_tac_toe"), ("random",)),
}
CLASSES = [("moodle", 11), *((platform, 60) for platform in PLATFORMS)]
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=CLASSES, ids=lambda param: f"{param[1]}-from-{param[0]}")
def course(request, tmp_path_factory):
    (platform, size), folder = request.param, tmp_path_factory.mktemp("course")
    (rules, baselines), pupils = GAMES[platform], messy_class(size)
    game = rules if BRISCOLA in rules else ()
    write_zip(folder / "download.zip", download(platform, pupils))
    arena("import", "download.zip", "--out", "entries", cwd=folder)
    arena("run", *sorted(folder.glob("entries/[!.]*")), *rules, "--matches", 2, "--out", "cup", cwd=folder)
    arena("grade", "cup", "--against", *baselines, "--matches", 6, "--out", "grades", *game, cwd=folder)
    arena("report", "cup", "--anonymous", "--replays", 20, *game, cwd=folder)
    by_id = {row["student_id"]: row for row in read_gradebook(folder / "grades").values()}
    rows = {pupil.number: by_id.pop(pupil.id_on(platform)) for pupil in pupils}
    assert not by_id
    pages = {number: folder / "grades" / row["page"] for number, row in rows.items()}
    return SimpleNamespace(folder=folder, platform=platform, pupils=pupils, baselines=baselines, rows=rows, pages=pages)


def names_of(pupil, row):
    return {pupil.name, pupil.name.split()[-1], row["bot"].lstrip("'"), pupil.login}


def test_every_entry_that_can_play_does_and_the_others_have_a_reason(course):
    for pupil in course.pupils:
        row = course.rows[pupil.number]
        assert (row["status"], bool(row["reason"]), bool(row["rank"])) == (
            ("rated", False, True) if pupil.plays else ("benched", True, False)
        ), pupil.name
        assert not pupil.plays or {row[f"{baseline}_matches"] for baseline in course.baselines} == {"6"}
        assert row["late"] == (str(pupil.late) if course.platform == "canvas" else "")
    assert {number for number, row in course.rows.items() if int(row["faults"])} == {105, 106}
    identical = {number: row["identical_to"] for number, row in course.rows.items() if row["identical_to"]}
    assert identical == {110: course.rows[111]["bot"], 111: course.rows[110]["bot"]}


def test_a_student_finds_their_rank_in_the_public_report_under_the_alias_on_their_page(course):
    shown = arena("standings", "cup", "--anonymous", "--format", "json", cwd=course.folder).stdout
    public = {row["bot"]: row for row in json.loads(shown)["bots"]}
    files = [path for path in (course.folder / "cup" / "report").rglob("*") if path.is_file()]
    report = "\n".join(f"{path.name} {text_of(path)}" for path in files)
    for pupil in course.pupils:
        row = course.rows[pupil.number]
        assert str(public[row["alias"]]["rank"] or "") == row["rank"]
        assert row["alias"] in report
        assert row["alias"] in text_of(course.pages[pupil.number])
        assert [name for name in names_of(pupil, row) if name in report] == []


def test_a_page_holds_nobody_elses_name_or_log_and_no_seed(course):
    secrets = {str(course.folder)}
    for results in ("cup", "grades/baselines"):
        with Database.open(course.folder / results) as database:
            secrets.add(database.settings.seed)
    for pupil in course.pupils:
        row, text = course.rows[pupil.number], text_of(course.pages[pupil.number])
        others = {name for other in course.pupils for name in names_of(other, course.rows[other.number])}
        own = " ".join(names_of(pupil, row))
        assert row["student"].lstrip("'") in text
        assert [name for name in others | secrets if name in text and name not in own] == []
        assert ("only Ulrike wrote this" in text) == (pupil.number == 105)


def test_both_commands_on_a_page_reproduce_each_fault(course, tmp_path):
    page = course.pages[105].read_text()
    commands = [shlex.split(html.unescape(line)) for line in re.findall(r"<pre>((?:arena|python) .*)</pre>", page)]
    files = dict(re.findall(r'download="([^"]+)" href="[^"]*;base64,([^"]+)', page))
    assert {words[2] for words in commands if words[0] == "arena"} == {"cup", "grades/baselines"}
    assert len(commands) == 2 * len(files)
    for program, *words in commands:
        if program == "arena":
            assert "fault is reproduced" in arena(*words, cwd=course.folder, ok=False).stdout
        else:
            own, messages = course.folder / "entries" / course.rows[105]["bot"], base64.b64decode(files[words[-1]])
            done = subprocess.run([sys.executable, *words[:-2]], input=messages, cwd=own, capture_output=True)
            assert b"ValueError: only Ulrike" in done.stderr


@pytest.fixture(scope="module")
def browser():
    program = chromium()
    expect.set_options(timeout=30_000)  # only ends a test that would otherwise hang
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a copy of a page on a phone. A script error, or a request for anything else, fails the test."""
    problems, copy = [], tmp_path / "attachment.html"
    context = browser.new_context(offline=True, reduced_motion="reduce", viewport={"width": 360, "height": 700})

    def open_page(file):
        shutil.copyfile(file, copy)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda to: to.url.startswith((copy.as_uri(), "data:", "blob:")) or problems.append(to.url))
        page.goto(copy.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    yield open_page
    context.close()
    assert not problems


def watch_each_replay(page):
    links = page.locator("#feedback a.watch")
    assert links.count()
    for link in links.all():
        link.click()
        expect(page.locator("#viewer")).to_be_visible()
        caption = page.locator("#caption").inner_text()
        page.keyboard.press("ArrowLeft" if "last" in link.get_attribute("href") else "ArrowRight")
        expect(page.locator("#caption")).not_to_have_text(caption)
        page.go_back()
        expect(page.locator("#viewer")).to_be_hidden()
    links.first.click()
    page.reload()
    expect(page.locator("#viewer")).to_be_visible()
    page.get_by_role("link", name="Back to your results").click()
    expect(links.first).to_be_in_viewport()


def test_a_page_alone_shows_the_gradebooks_figures_and_plays_its_replays(course, visit):
    page, row = visit(course.pages[101]), course.rows[101]
    for baseline in course.baselines:
        record = page.get_by_role("region", name="Against the baselines").get_by_role("row", name=baseline)
        expect(record.get_by_role("cell").first).to_have_text(re.compile(rf"^{row[f'{baseline}_wins']} "))
        if f"{baseline}_margin" in row and course.platform in ("moodle", "brightspace"):
            total = page.get_by_role("region", name=f"Points against {baseline}").get_by_role("cell").last.inner_text()
            assert float(total.replace("\N{MINUS SIGN}", "-")) == pytest.approx(
                float(row[f"{baseline}_margin"]), abs=0.006
            )
    watch_each_replay(page)
    expect(visit(course.pages[108]).locator(".notice")).to_contain_text("bot.zip cannot be unpacked")


def test_a_bots_words_and_a_students_name_stay_text_in_another_games_page(command, visit):
    hostile = Pupil("<b>" + "W" * 70, 1, {"bot.py": script(f"if len(legal) < 38: raise SystemExit({MARKUP!r})")})
    command(
        "import", write_zip("a.zip", download("blackboard", [hostile, Pupil("Bo", 2, {"bot.py": bot()})])), "--out", "e"
    )
    command("run", "e/*", "--game", "openspiel:go(board_size=7)", "--matches", 2, "--jobs", 1)
    (results,) = Path("results").iterdir()
    command("grade", results, "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades")
    (file,) = Path("grades/feedback").glob("*WWW*")
    assert "Bo" in results.name
    assert not re.search(r"\bBo\b", text_of(file))
    page = visit(file)
    expect(page.locator("#feedback h1")).to_have_text(hostile.name)
    expect(page.locator(".fault").first).to_contain_text(MARKUP)
    watch_each_replay(page)
    assert page.locator("img[src=x]").count() == 0
