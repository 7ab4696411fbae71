import pytest

from arena.errors import InputError
from arena.report.web.folder import MANIFEST, write_files


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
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
