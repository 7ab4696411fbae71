"""Whatever a command writes is closed to the machine's other users, except what is meant for publishing."""

import io
import os
import stat
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from classes.downloads import Pupil, download
from commands import ARENA, wait_for
from scripts import script, write, write_folder, write_zip
from serving import Server
from small_games import NIM

from arena.files.permissions import claim_folder
from arena.report.charts import Charts

GAME = ("--game", "nim.py")
TALKS = script("print('my secret plan', file=sys.stderr)")
PUBLISHED = ("out/cup/ratings.png", "out/cup/history.png", "out/cup/report", "out/charts")


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


def open_to_others(folder, permissions=0o044):
    """What another user, in the owner's group or not, can reach in `folder` and has these permissions for."""
    for path in folder.iterdir():
        mode = path.stat().st_mode
        if mode & permissions:
            yield path
        if stat.S_ISDIR(mode) and mode & 0o011:
            yield from open_to_others(path, permissions)


def readable_files(folder):
    return {path for path in open_to_others(folder) if path.is_file()}


def published_files():
    paths = [path for name in PUBLISHED for path in (Path(name), *Path(name).rglob("*"))]
    return {path for path in paths if path.is_file()}


def loosen(folder):
    """As the earlier releases left it."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


@pytest.fixture
def write_everything(command, monkeypatch):
    """Runs each command that writes, into out/ and bots/."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("out/cache").absolute()))
    monkeypatch.setattr(Charts, "render", lambda *_: b"<svg/>")  # drawing is slow
    write("nim.py", NIM)
    write_folder(Path("built"), {"source.py": TALKS, "bot.yaml": "build: cp source.py bot.py\nrun: python bot.py"})

    def run(version):
        pupils = [Pupil(name, ord(name[0]), {"bot.py": f"{TALKS}# {version}"}) for name in ("Ada", "Bo")]
        command("import", write_zip("download.zip", download("moodle", pupils)), "--out", "out/entries")
        command("submit", "built", *GAME)
        command("run", "out/entries/*", *GAME, "--matches", 2, "--jobs", 1, "--out", "out/cup")
        command("grade", "out/cup", *GAME, "--against", "random", "--matches", 2, "--jobs", 1, "--out", "out/grades")
        command("plot", "out/cup", "--kind", "history")
        command("plot", "out/cup", "--out", "out/charts/cup.svg")
        command("report", "out/cup", "--replays", 0)
        command("invite", "out/ladder", f"Person {version}")

    return run


def assert_only_the_published_is_open():
    assert readable_files(Path("out")) | readable_files(Path("bots")) == published_files() > {Path(PUBLISHED[0])}
    folders = {str(path) for top in ("out", "bots") for path in open_to_others(Path(top)) if path.is_dir()}
    assert {folder for folder in folders if not folder.startswith(PUBLISHED)} == {
        *("out/cup", "out/grades", "out/grades/baselines", "out/cache", "out/cache/scopa-arena")
    }


@pytest.mark.parametrize("mask", [0o022, 0o000], ids=["022", "000"])
@pytest.mark.chart
def test_secrets_are_private_as_they_are_made_and_the_published_is_readable(
    command, write_everything, monkeypatch, mask
):
    with umask(mask), monkeypatch.context() as patch:
        patch.setattr(os, "chmod", lambda *_, **__: None)  # so nothing can be closed after it was open for a moment
        write_everything(1)
        command("duel", "out/entries/Ada", "random", *GAME, "--matches", 2, "--jobs", 1, "--out", "duel")
    assert_only_the_published_is_open()
    assert readable_files(Path("duel")) == set()
    assert [path for path in open_to_others(Path("out"), 0o022) if not str(path).startswith(PUBLISHED)] == []
    for secret in ("cup/logs/Ada.log", "cup/game-*.py", "grades/feedback/Bo.html", "cache/*/*/*/bot.py"):
        assert list(Path("out").glob(secret))


@pytest.mark.chart
def test_what_an_earlier_release_left_readable_is_closed_by_the_next_command_that_writes(command, write_everything):
    with umask(0o022):
        write_everything(1)
        write("out/grades/grades.csv", "edited")
        loosen(Path("out"))
        loosen(Path("bots"))
        write_everything(2)
        assert_only_the_published_is_open()
        for publish in (["plot"], ["report", "--replays", 0]):
            loosen(Path("out/cup"))
            command(*publish, "out/cup")
            assert_only_the_published_is_open()


def test_a_folder_that_holds_the_users_own_files_stays_open_and_the_secrets_in_it_do_not(command):
    with umask(0o022):
        own = {write("entries/README.md"), write("ladder/notes.txt")}
        write_zip("download.zip", download("moodle", [Pupil("Ada", 1, {"bot.py": TALKS})]))
        command("import", "download.zip", "--out", "entries")
        command("invite", "ladder", "Ann")
    assert readable_files(Path("entries")) | readable_files(Path("ladder")) == own
    assert [Path(name).stat().st_mode & 0o777 for name in ("entries", "ladder")] == [0o755] * 2


def test_an_empty_folder_that_is_there_for_everyone_is_not_closed(tmp_path):
    tmp_path.chmod(0o1777)
    claim_folder(tmp_path, [])
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o1777


def test_the_file_that_the_shell_made_for_the_links_is_closed(tmp_path):
    with umask(0o022), (tmp_path / "links.csv").open("a") as links:
        subprocess.run([*ARENA, "invite", "ladder", "Ann"], cwd=tmp_path, stdout=links, check=True)
    assert "/signin#" in (tmp_path / "links.csv").read_text()
    assert readable_files(tmp_path) == set()


def test_a_running_server_its_backup_and_what_is_restored_from_that_are_private(command, tmp_path):
    contest = "game: ../nim.py\nbots: [random]\nmatches: 2\njobs: 1\njoin_code: sesame-1234\nfinal: {matches: 2}\n"
    write("nim.py", NIM)
    with umask(0o000):
        own = write(tmp_path / "site/ladder/notes.txt")  # so the folder itself hides nothing
        server = Server(tmp_path / "site", contest)
        try:
            server.newcomer("Ann").enter(TALKS.replace("reply))", "reply), flush=True)").encode())
            server.organiser.submit("/organise/close")
            wait_for(lambda: list(server.out.glob("final/logs/*.log")))
            assert (server.out / "results.db-wal").exists() and (server.out / "results.db-shm").exists()
            assert readable_files(server.out) == {own}
            backup = zipfile.ZipFile(io.BytesIO(server.organiser.ask("/api/backup").content))
        finally:
            server.stop()
        assert {"contest.yaml", "final/results.db", "uploads/"} <= set(backup.namelist())
        assert {member.external_attr >> 16 & 0o777 for member in backup.infolist()} == {0o600, 0o700}
        backup.extractall("restored")  # unlike unzip, this ignores the permissions
        kept = write("restored/notes.txt")
        command("invite", "restored", "Bo")
    assert readable_files(Path("restored")) == {kept}
