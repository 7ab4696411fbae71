"""Each command that writes, against a second copy of itself."""

import csv
import io
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from classes.downloads import Pupil, bot, download, files_in
from click.testing import CliRunner
from commands import HANG_SECONDS
from scripts import script, write, write_folder, write_zip
from small_games import NIM
from steps import fill_the_disk, kill, stopped_at
from stored import store

from arena import api
from arena.classes.feedback import Feedback
from arena.cli.main import main
from arena.entrants.build import cache_build, restore_build
from arena.entrants.submissions import versions_of
from arena.errors import InputError
from arena.files.atomic import write_private, write_public
from arena.files.locks import locked
from arena.server import people
from arena.server.database import ServerDatabase
from arena.store.reader import Database

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded")
GAME = ("--game", "nim.py")
FORK = multiprocessing.get_context("fork")


def at_once(*jobs):
    """What each returns, in a process of its own. They are forked, so they begin together."""
    start, results = FORK.Barrier(len(jobs)), FORK.Queue()

    def work(place):
        start.wait()
        try:
            results.put((place, jobs[place]()))
        except Exception as error:
            results.put((place, repr(error)))

    processes = [FORK.Process(target=work, args=(place,)) for place in range(len(jobs))]
    for process in processes:
        process.start()
    found = dict(results.get(timeout=HANG_SECONDS) for _ in jobs)
    for process in processes:
        process.join()
    return [found[place] for place in range(len(jobs))]


def invoking(*arguments):
    def invoke():
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        return done.exit_code, done.stdout if done.exit_code == 0 else done.stderr

    return invoke


def assert_done_or_refused(outcomes):
    assert 0 in [status for status, _ in outcomes]
    assert [text for status, text in outcomes if status and not (status == 2 and "in use" in text)] == []


def test_a_second_grading_is_refused_until_the_last_page_is_written(command, monkeypatch):
    write("nim.py", NIM)
    pupils = [Pupil("Ada", 1, {"bot.py": bot(1)}), Pupil("Bo", 2, {"bot.py": bot(2)})]
    command("import", write_zip("download.zip", download("moodle", pupils)), "--out", "entries")
    monkeypatch.setattr("arena.report.charts.save_chart", lambda *_: None)
    command("run", "entries/*", *GAME, "--matches", 2, "--jobs", 1, "--out", "cup")
    grade = ("grade", "cup", *GAME, "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades")
    page, first, others = Feedback.page, os.getpid(), []

    def page_after_a_second_grading(self, graded):
        if os.getpid() == first:
            others.extend(at_once(invoking(*grade, "--matches", 4)))
        return page(self, graded)

    monkeypatch.setattr(Feedback, "page", page_after_a_second_grading)
    command(*grade)
    assert [(status, "in use" in text) for status, text in others] == [(2, True)] * 2
    pages = files_in("grades/feedback")
    assert {name: ("Ada<" in text, "Bo<" in text) for name, text in pages.items()} == {
        "Ada.html": (True, False),
        "Bo.html": (False, True),
    }


@pytest.mark.parametrize("name", ["run", "duel"])
def test_two_runs_into_a_new_folder_store_one_tournament(command, monkeypatch, name):
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"chart")
    play = invoking(name, "greedy", "random", "--target", 1, "--matches", 4, "--jobs", 1, "--out", "out")
    assert_done_or_refused(at_once(play, play))
    command("verify", "out")
    with Database.open("out") as database:
        assert database.rotation_count() == 2


def test_two_imports_into_a_new_folder_leave_the_entries_of_one(command):
    def importing(version):
        pupils = [Pupil(f"P{number}", number, {"a.py": version, "b.py": version}) for number in range(10)]
        return invoking("import", write_zip(f"{version}.zip", download("moodle", pupils)), "--out", "entries")

    assert_done_or_refused(at_once(importing("one"), importing("two")))
    texts = [path.read_text() for path in Path("entries").glob("P*/*")]
    assert texts in (["one"] * 20, ["two"] * 20)


def test_two_submissions_of_one_name_are_both_kept(command):
    write("nim.py", NIM)
    files = [write(f"{number}/mine.py", f"{script()}# {number}") for number in range(2)]
    outcomes = at_once(*(invoking("submit", file, "--replace", *GAME) for file in files))
    assert [status for status, _ in outcomes] == [0, 0]
    kept = [path.read_text() for path in versions_of("mine").values()]
    assert sorted(kept) == [file.read_text() for file in files]
    assert Path("bots/submitted/mine.py").read_text() == kept[-1]


def test_of_two_new_bots_of_one_name_one_is_written(command):
    assert sorted(status for status, _ in at_once(invoking("new", "mine"), invoking("new", "mine"))) == [0, 2]
    command("new", "other")
    assert Path("mine.py").read_text() == Path("other.py").read_text()


def test_invitations_to_a_new_folder_all_work_and_give_nobody_two_links(command):
    command("invite", "warm-up", "Ann")
    for folder in map(Path, "abcde"):
        outcomes = at_once(*(invoking("invite", folder, "Everyone's", name) for name in ("Ann", "Bo", "Cy")))
        assert [text for status, text in outcomes if status] == []
        rows = [row for _, text in outcomes for row in csv.DictReader(io.StringIO(text))]
        with ServerDatabase(folder) as database:
            stored = [(person.name, person.token_hash) for person in people.everyone(database)]
        assert sorted((row["name"], people.hash_of(row["token"])) for row in rows) == stored


def test_a_second_server_is_refused_before_it_changes_anything(command):
    command("invite", "ladder", "Ann")
    in_use = write_folder(Path("ladder"), {"cache.db": "pages", "uploads/.incoming-1/bot.py": "half"})
    with locked(in_use / ".server.lock"):
        ((status, text),) = at_once(invoking("serve", "--out", "ladder", "--port", 0))
    assert (status, "in use" in text) == (2, True)
    assert ((in_use / "cache.db").read_text(), files_in(in_use / "uploads")) == (
        "pages",
        {".incoming-1/bot.py": "half"},
    )


def test_two_builds_of_one_bot_leave_one_whole_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    builds = [write_folder(tmp_path / by / "name", {str(number): by for number in range(50)}) for by in "ab"]
    assert at_once(*(lambda build=build: cache_build(build, confined=True) for build in builds)) == [None, None]
    assert restore_build(tmp_path / "name", confined=True)
    assert files_in(tmp_path / "name") in map(files_in, builds)


def test_a_chart_that_is_being_read_or_drawn_again_is_whole(command, monkeypatch):
    store(Path("cup"), {"strong": 1.0, "weak": 0.0}, pairs=1)
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda _, kind, form, title, *__: title.encode() * 10**6)
    command("plot", "cup", "--title", "old")
    with Path("cup/ratings.png").open("rb") as reader:
        outcomes = at_once(invoking("plot", "cup", "--title", "a"), invoking("plot", "cup", "--title", "bb"))
        assert reader.read() == b"old" * 10**6
    assert [status for status, _ in outcomes] == [0, 0]
    assert Path("cup/ratings.png").read_bytes() in (b"a" * 10**6, b"bb" * 10**6)


def test_a_chart_keeps_its_permissions_and_a_link_to_it(command, monkeypatch):
    store(Path("cup"), {"strong": 1.0, "weak": 0.0}, pairs=1)
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"new")
    (published := write("www/chart.png", "old")).chmod(0o660)
    Path("cup/ratings.png").symlink_to(published.absolute())
    command("plot", "cup")
    assert (published.read_bytes(), published.stat().st_mode & 0o777) == (b"new", 0o660)


@pytest.mark.parametrize("stop", [kill, fill_the_disk])
@pytest.mark.parametrize("writer", [write_private, write_public])
def test_a_write_that_stops_leaves_the_earlier_file(tmp_path, writer, stop):
    path, step = write(tmp_path / "file", "old"), 0
    while stopped_at(step, stop, lambda: writer(path, b"new")):
        assert path.read_text() == "old"
        assert stop is kill or list(tmp_path.iterdir()) == [path]
        step += 1
    assert (path.read_text(), step > 1) == ("new", True)


@pytest.mark.parametrize("writer", [write_private, write_public])
def test_the_new_content_is_on_the_disk_before_it_takes_the_earlier_files_place(tmp_path, monkeypatch, writer):
    path, synced = write(tmp_path / "file", "old"), []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_size, path.read_text())))
    writer(path, b"newer")
    assert synced == [(5, "old")]


def is_taken(path):
    try:
        with locked(path, refusal="taken"):
            return False
    except InputError:
        return True


def test_a_lock_holds_against_threads_and_outlasts_a_forked_worker(tmp_path):
    path = tmp_path / "lock"
    with locked(path), ThreadPoolExecutor() as threads:
        assert at_once(lambda: is_taken(path)) == [True]
        assert (is_taken(path), threads.submit(is_taken, path).result()) == (True, True)
    assert not is_taken(path)


def test_a_lock_is_free_once_it_is_released_though_a_forked_worker_lives_on(tmp_path):
    may_end = FORK.Event()
    with locked(tmp_path / "lock"):
        (worker := FORK.Process(target=may_end.wait, daemon=True)).start()
    assert not is_taken(tmp_path / "lock")
    may_end.set()
    worker.join()


def test_two_tournaments_in_one_program_never_fork_at_the_same_moment(tmp_path, monkeypatch):
    """From Python 3.12, filelock would make the second fork fail."""
    fork, meeting, met = os.fork, threading.Barrier(2), []

    def fork_with_the_other_if_it_comes():
        with suppress(threading.BrokenBarrierError):
            met.append(meeting.wait(timeout=1))
        return fork()

    def run(name):
        api.run(["greedy", "random"], matches=2, target=1, jobs=1, out=tmp_path / name, chart=False).close()

    monkeypatch.setattr(os, "fork", fork_with_the_other_if_it_comes)
    with ThreadPoolExecutor() as threads:
        list(threads.map(run, "ab"))
    assert (met, meeting.broken) == ([], True)


def test_a_link_in_a_locks_place_is_not_followed(command):
    Path("out").mkdir()
    Path("out/.lock").symlink_to(write("mine.txt", "mine").absolute())
    command("run", "greedy", "random", "--out", "out", status=2)
    assert Path("mine.txt").read_text() == "mine"
