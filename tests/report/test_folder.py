import os
import stat
import subprocess
import sys
import threading

import pytest
from commands import wait_for

from arena.errors import InputError
from arena.report.web import folder as report_folder
from arena.report.web.folder import LOCK, MANIFEST


def write_files(folder, files):
    """Each of `files` is its content, or a function that makes it."""
    makers = {name: file if callable(file) else lambda file=file: file for name, file in files.items()}
    return report_folder.write_files(folder, makers)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in (MANIFEST, LOCK))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_stale_pages_go_and_other_files_stay(tmp_path):
    write_files(tmp_path, {"index.html": b"old", "bots/gone.html": b"old"})
    (tmp_path / "bots/notes.html").write_bytes(b"mine")
    write_files(tmp_path, {"index.html": b"new"})
    assert contents(tmp_path) == {"index.html": b"new", "bots/notes.html": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "bots", MANIFEST])
@pytest.mark.parametrize("linked", [False, True])
def test_a_file_or_link_that_is_not_ours_is_refused_before_anything_is_written(tmp_path, name, linked):
    site = tmp_path / "site"
    site.mkdir()
    if linked:
        (site / name).symlink_to(tmp_path / "elsewhere")
    else:
        (site / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="choose another folder"):
        write_files(site, {"charts.html": b"new", "index.html": b"new", "bots/a.html": b"new"})
    assert sorted(tmp_path.rglob("*")) == [site, site / name]
    assert linked or (site / name).read_bytes() == b"mine"


def test_a_list_that_names_a_file_outside_the_report_removes_nothing(tmp_path):
    write_files(tmp_path / "site", {"index.html": b"old"})
    (tmp_path / "mine.html").write_bytes(b"mine")
    with (tmp_path / "site" / MANIFEST).open("a") as manifest:
        manifest.write("../mine.html\n")
    with pytest.raises(InputError, match="not a report's list of files"):
        write_files(tmp_path / "site", {"index.html": b"new"})
    assert contents(tmp_path) == {"mine.html": b"mine", "site/index.html": b"old"}


def test_a_page_that_became_a_link_is_replaced_and_its_target_kept(tmp_path):
    write_files(tmp_path, {"index.html": b"old"})
    (tmp_path / "index.html").rename(tmp_path / "kept.html")
    (tmp_path / "index.html").symlink_to("kept.html")
    write_files(tmp_path, {"index.html": b"new"})
    assert contents(tmp_path) == {"index.html": b"new", "kept.html": b"old"}


def test_a_report_cut_short_can_be_written_again(tmp_path):
    with pytest.raises(TypeError):
        write_files(tmp_path, {"index.html": b"half", "charts.html": None})
    write_files(tmp_path, {"index.html": b"whole"})
    assert contents(tmp_path) == {"index.html": b"whole"}


def test_a_file_cannot_be_the_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write the report"):
        write_files(tmp_path / "file", {"index.html": b"new"})


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_report_that_fails_leaves_the_earlier_one_as_it_was(tmp_path, error):
    def fail():
        raise error

    write_files(tmp_path, earlier := {"index.html": b"old", "bots/a.html": b"old"})
    with pytest.raises(error):
        write_files(tmp_path, {"index.html": b"new", "replays/1a.js": b"new", "replays/1b.js": fail})
    assert contents(tmp_path) == earlier


HALF_WAY = """
import sys
from pathlib import Path
from arena.report.web.folder import write_files
def wait():
    print(flush=True), input()
    return b"first"
write_files(Path(sys.argv[1]), {"index.html": lambda: b"first", "bots/first.html": wait})
"""


@pytest.fixture
def half_way(tmp_path):
    """Another process, which has begun to replace a report, and goes on when it is sent a line."""
    write_files(tmp_path, {"index.html": b"old"})
    command = [sys.executable, "-c", HALF_WAY, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


def test_a_report_that_is_killed_leaves_the_earlier_one_and_hinders_no_later_one(tmp_path, half_way):
    half_way.kill()
    half_way.wait()
    assert (tmp_path / "index.html").read_bytes() == b"old"
    write_files(tmp_path, {"index.html": b"new"})
    assert contents(tmp_path) == {"index.html": b"new"}


def test_a_second_report_waits_for_the_first_and_then_replaces_it(tmp_path, half_way, caplog):
    files = {"index.html": b"second", "bots/second.html": b"second"}
    second = threading.Thread(target=write_files, args=(tmp_path, files))
    second.start()
    wait_for(lambda: caplog.records or not second.is_alive())
    half_way.communicate(b"\n")
    second.join()
    assert (half_way.returncode, contents(tmp_path)) == (0, files)


def test_a_report_has_the_usual_permissions(tmp_path):
    before = os.umask(0o022)
    try:
        write_files(tmp_path / "site", {"bots/a.html": b"new"})
    finally:
        os.umask(before)
    modes = [stat.S_IMODE((tmp_path / "site" / name).stat().st_mode) for name in ("", "bots", "bots/a.html")]
    assert modes == [0o755, 0o755, 0o644]


def test_a_second_report_goes_on_when_the_one_that_made_the_folder_fails(tmp_path, caplog):
    second = threading.Thread(target=write_files, args=(tmp_path / "site", {"index.html": b"second"}))

    def fail():
        second.start()
        wait_for(lambda: caplog.records or not second.is_alive())
        raise MemoryError

    with pytest.raises(MemoryError):
        write_files(tmp_path / "site", {"index.html": fail})
    second.join()
    assert contents(tmp_path) == {"site/index.html": b"second"}
