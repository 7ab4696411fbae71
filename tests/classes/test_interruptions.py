"""An import or a grading that is stopped at any step leaves what the next one understands."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from classes.downloads import Pupil, download, files_in
from scripts import write_folder, write_zip
from steps import fill_the_disk, interrupt, kill, stopped_at

from arena.classes import importing
from arena.classes.importing import import_download
from arena.classes.output import write_output
from arena.classes.students import read_students
from arena.classes.unpacking import Examined
from arena.classes.updating import hashes_in

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded")
NOTES = {"notes.txt": "the organiser's"}


def work(version):
    return {"main.py": f"main {version}", f"lib/only{version}.py": "", "same.py": "same"}


def handed_in(version, *names):
    pupils = [Pupil(name, ord(name[0]), work(version), late=version == 2) for name in names]
    return write_zip(f"download{version}.zip", download("canvas", pupils))


@pytest.mark.slow
@pytest.mark.parametrize("stop", [kill, interrupt, fill_the_disk])
def test_an_import_that_stops_at_any_step_is_understood_by_one_of_another_download(tmp_path, monkeypatch, stop):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(importing, "examine", lambda *_: Examined())  # it only reads, and takes most of the time
    import_download(handed_in(1, "ada", "bo"), Path("first"))
    write_folder(Path("first/ada"), NOTES)
    second, third, entries = handed_in(2, "ada", "bo", "cy"), handed_in(3, "ada", "cy"), Path("entries")
    versions_of_bo = set()
    for step in count():
        shutil.copytree("first", entries)
        if not stopped_at(step, stop, partial(import_download, second, entries), ignored=["unpacking-"]):
            break
        for name, student in read_students(entries).items():  # as `arena grade` would see them now
            if (entries / name).exists() or stop is not kill:
                version = 2 if student.late else 1
                assert files_in(entries / name) == work(version) | (NOTES if name == "ada" else {})
                assert student.files.items() <= hashes_in(entries / name).items()
        rows = {row.bot: row for row in import_download(third, entries).entries}
        assert {name: row.held_back_by for name, row in rows.items()} == dict.fromkeys(["ada", "bo", "cy"])
        assert sorted(path.name for path in entries.iterdir()) == [".arena-import", "ada", "bo", "cy"]
        assert (files_in("entries/ada"), files_in("entries/cy")) == (work(3) | NOTES, work(3))
        assert files_in("entries/.arena-import/replaced/ada/1") == work(1) | NOTES
        assert files_in("entries/bo") == work(2 if rows["bo"].late else 1)
        assert read_students(entries)["bo"].files == hashes_in(entries / "bo")
        assert {path.name for path in Path("entries/.arena-import").glob("[!.]*")} == {
            "lock",
            "replaced",
            "students.json",
        }
        versions_of_bo.add(files_in("entries/bo")["main.py"])
        shutil.rmtree(entries)
    assert versions_of_bo == {"main 1", "main 2"}


def test_a_killed_import_loses_no_file_and_a_correction_made_after_it_is_still_a_correction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(importing, "examine", lambda *_: Examined())
    import_download(handed_in(1, "ada"), Path("first"))
    write_folder(Path("first/ada"), NOTES)
    second, third, entries = handed_in(2, "ada"), handed_in(3, "ada"), Path("entries")
    corrected = set()
    for step in count():
        shutil.copytree("first", entries)
        if not stopped_at(step, kill, partial(import_download, second, entries), ignored=["unpacking-"]):
            break
        if (main := entries / "ada/main.py").exists():
            assert files_in("entries/ada") == work(2 if read_students(entries)["ada"].late else 1) | NOTES
            corrected.add(main.read_text())
            main.write_text("corrected")
            (row,) = import_download(third, entries).entries
            assert (row.change, main.read_text()) == ("held back", "corrected")
        else:
            import_download(third, entries)
            assert files_in("entries/ada") == work(3) | NOTES
        shutil.rmtree(entries)
    assert corrected == {"main 1", "main 2"}


@pytest.mark.parametrize(
    "stop", [kill, *(pytest.param(each, marks=pytest.mark.slow) for each in (interrupt, fill_the_disk))]
)
def test_what_an_interrupted_grading_wrote_is_not_taken_for_the_organisers_edit(tmp_path, stop):
    def output(version, *names):
        return {"grades.csv": version} | {f"feedback/{name}.html": f"{name} {version}" for name in names}

    def write(folder, files):
        write_output(folder, [(name, text.encode()) for name, text in files.items()])

    for step in count():
        (folder := tmp_path / str(step)).mkdir()
        write(folder, output("1", "ada", "bo", "cy"))
        (folder / "feedback/bo.html").write_text("edited")
        if not stopped_at(step, stop, partial(write, folder, output("2", "ada", "bo", "dee"))):
            break
        write(folder, output("3", "ada", "bo"))
        visible = {name: text for name, text in files_in(folder).items() if not Path(name).name.startswith(".")}
        assert visible == output("3", "ada", "bo") | {"feedback/bo (edited 1).html": "edited"}
    assert step > 10
