import io
import stat
import subprocess
import sys
import tarfile
import zipfile

import pytest
from commands import standings
from scripts import script, write, write_folder, write_tar, write_zip

from arena.entrants import archives, sizes
from arena.entrants.snapshots import content_hash, take_snapshot, write_within_limits
from arena.entrants.sources import path_source
from arena.errors import InputError


def _files(source, target, **limit):
    take_snapshot(source, target, **limit)
    return sorted(str(path.relative_to(target)) for path in target.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "members",
    [
        ["bot.py", "lib/a.py"],
        ["./bot.py", "./lib/", "./lib/a.py"],
        ["mine/", "mine/bot.py", "mine/lib/a.py", "mine/.DS_Store", "__MACOSX/mine/._bot.py"],
        ["x\\x\\bot.py", "x\\x\\lib\\a.py", "x\\x\\__pycache__\\bot.pyc", "x\\Thumbs.db"],
    ],
)
def test_archives_are_unpacked_as_people_make_them(tmp_path, members):
    archive = write_zip(tmp_path / "a.zip", dict.fromkeys(members, ""))
    assert _files(archive, tmp_path / "out") == ["bot.py", "lib/a.py"]


@pytest.mark.parametrize("member", ["../escaped", "a/../../escaped", "..\\escaped", "{root}/escaped", "C:escaped"])
def test_an_archive_that_escapes_is_refused(tmp_path, member):
    archive = write_zip(tmp_path / "a.zip", {"bot.py": "", member.format(root=tmp_path): ""})
    with pytest.raises(InputError, match="escapes its folder"):
        take_snapshot(archive, tmp_path / "out")
    assert not list(tmp_path.rglob("*escaped"))


def test_the_limits_hold_for_what_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "MAX_FILES", 3)
    for number, (members, problem) in enumerate(
        [
            ({"a": bytes(1 << 19), "b": bytes(1 + (1 << 19))}, "larger than the limit of 1 MB"),
            (dict.fromkeys("abcd", ""), "limit of 3 files"),
            ({"a/" * 30 + "b": ""}, "20 deep"),
            ({"a": "", "a/b": ""}, "cannot be unpacked"),
            ({"a" * 300: ""}, "cannot be unpacked"),
        ]
    ):
        with pytest.raises(InputError, match=problem):
            take_snapshot(write_zip(tmp_path / "a.zip", members), tmp_path / str(number), max_size=1 << 20)


def test_a_damaged_archive_is_refused(tmp_path):
    whole = write_zip(tmp_path / "a.zip", {"bot.py": "print(1)" * 100}).read_bytes()
    for number, damaged in enumerate((b"", whole[:-30], whole[:40] + bytes(8) + whole[48:])):
        (tmp_path / "a.zip").write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be unpacked"):
            take_snapshot(tmp_path / "a.zip", tmp_path / str(number))


def test_links_out_of_a_bot_and_what_is_not_its_own_are_left_out(tmp_path):
    secret = write(tmp_path / "secret")
    for name in ("bot.py", ".git/config", "results/results.db", "results/log", "env/pyvenv.cfg", "env/lib.py"):
        write(tmp_path / "mine" / name)
    for link, target in {"out": secret, "up": tmp_path, "seed": "results/results.db", "alias.py": "bot.py"}.items():
        (tmp_path / "mine" / link).symlink_to(target)
    assert _files(tmp_path / "mine", tmp_path / "folder") == ["alias.py", "bot.py"]

    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    assert _files(write_zip(tmp_path / "a.zip", {"bot.py": "", link: str(secret)}), tmp_path / "zip") == ["bot.py"]


def test_the_hash_follows_names_and_contents_alone(tmp_path):
    bots = {"a/x": "1", "same/x": "1", "renamed/y": "1", "edited/x": "2"}
    first, same, *others = (content_hash(write(tmp_path / name, text).parent) for name, text in bots.items())
    assert first == same
    assert len({first, *others}) == 3


def test_a_tar_archive_is_held_to_the_same_rules(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_TAR_ALLOWANCE", 3 << 20)
    for number, (members, problem) in enumerate(
        [
            ({"../escaped": ""}, "escapes its folder"),
            ({f"{tmp_path}/escaped": ""}, "escapes its folder"),
            ({"a": "x" * (1 + (1 << 20))}, "larger than the limit of 1 MB"),
            ({".git/a": "x" * (5 << 20)}, "hidden ones included"),
            ({"a" * (1 << 17): ""}, "cannot be unpacked"),
        ]
    ):
        with pytest.raises(InputError, match=problem):
            take_snapshot(write_tar(tmp_path / "a.tgz", members), tmp_path / str(number), max_size=1 << 20)
    assert not list(tmp_path.rglob("*escaped"))

    whole = write_tar(tmp_path / "a.tgz", {"bot.py": str(list(range(9999)))}).read_bytes()
    (tmp_path / "a.tgz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="cannot be unpacked"):
        take_snapshot(tmp_path / "a.tgz", tmp_path / "cut")

    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.REGTYPE):
            member = tarfile.TarInfo(f"kind{kind.decode()}")
            member.type, member.linkname = kind, str(write(tmp_path / "secret"))
            archive.addfile(member)
    assert _files(tmp_path / "a.tar", tmp_path / "links") == ["kind0"]


def test_archives_within_archives_share_the_limits(tmp_path):
    def nested(depth, **members):
        archive = write_zip(tmp_path / "a.zip", {"bot.py": "", **members})
        for level in range(depth):
            write_zip(archive, {f"{level}.zip": archive.read_bytes(), f"{level}.pdf": bytes(1 << 18)})
        return archive

    assert _files(nested(2), tmp_path / "fine", max_size=1 << 21) == ["0.pdf", "1.pdf", "bot.py"]
    with pytest.raises(InputError, match="archives within archives"):
        take_snapshot(nested(4), tmp_path / "deep")
    with pytest.raises(InputError, match="larger than the limit"):
        take_snapshot(nested(2, w=bytes(7 << 18)), tmp_path / "large", max_size=1 << 21)


@pytest.mark.slow
def test_a_python_without_lzma_enters_bots(tmp_path):
    code = """
import sys
sys.modules["_lzma"] = None
from arena.cli.main import main
main(["run", "random", "a*", "--target", "1", "--matches", "2", "--out", "out"])
"""
    write_zip(tmp_path / "a.zip", {"bot.py": script()})
    write_tar(tmp_path / "a2.tar.xz", {"bot.py": script()})
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert {name: row["status"] for name, row in standings(tmp_path / "out").items()} == {
        "random": "rated",
        "a": "rated",
        "a2": "benched",
    }


def test_a_virtual_environment_does_not_make_an_archive_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "MAX_FILES", 3)
    archive = write_zip(tmp_path / "a.zip", dict.fromkeys(["bot.py", *(f"venv/lib/{name}" for name in "abcd")], ""))
    assert _files(archive, tmp_path / "out") == ["bot.py"]


ENVIRONMENTS = {
    "made by venv": ["mine/pyvenv.cfg", "mine/bin/activate_this.py", "mine/lib/python3.12/site-packages/large.so"],
    "made by conda": ["tools/rl/conda-meta/history", "tools/rl/python.exe", "tools/rl/Lib/large.so"],
    "made in the bot's own folder": ["conda-meta/history", "Scripts/activate", "Lib/site-packages/large.so"],
}


@pytest.mark.parametrize("size", [1, 1 << 20])
@pytest.mark.parametrize("pack", [write_folder, write_zip, write_tar])
@pytest.mark.parametrize("kind", ENVIRONMENTS)
def test_a_virtual_environment_is_left_out_whatever_it_is_called(workspace, tmp_path, kind, pack, size):
    own = {"agent.py": script(), "env/rules.py": "", "Lib/notes.txt": ""}
    files = own | {name: "x" * (size if "large" in name else 1) for name in ENVIRONMENTS[kind]}
    path = pack(tmp_path / {write_folder: "a", write_zip: "a.zip", write_tar: "a.tgz"}[pack], files)
    snapshot = workspace.snapshot_of(workspace.enter(path_source(path), max_size=1 << 20))
    assert {str(path.relative_to(snapshot)) for path in snapshot.rglob("*") if path.is_file()} == own.keys()


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"mine/pyvenv.cfg": "", "mine/lib/a.py": ""}, "4035cb840115"),
        (
            {"venv/pyvenv.cfg": "", "env/a.py": ""} | {f"venv/lib/{number}": "" for number in range(5000)},
            "1c1924864831",
        ),
    ],
)
def test_an_archive_with_a_virtual_environment_keeps_the_version_of_release_1_1(workspace, tmp_path, files, version):
    source = path_source(write_zip(tmp_path / "a.zip", {"bot.py": "print()"} | files))
    assert {workspace.enter(source, max_size=size).version for size in (100 << 20, 1 << 30)} == {version}


@pytest.mark.parametrize("pack", [write_folder, write_zip])
@pytest.mark.parametrize(
    ("files", "part"),
    [
        ({f"runs/games/{number}.csv": "x" * 300 for number in range(4)}, "runs/games/"),
        ({"models/best.pt": "x" * 2000, "models/notes": ""}, "models/best.pt"),
        ({"a/1": "x" * 300, "b/1": "x" * 200, "b/2": "x" * 200, "c/1": "x" * 350}, "b/"),
        ({f"frames/{number}": "" for number in range(9)} | {"large": "x" * 500}, "frames/"),
    ],
)
def test_a_refusal_for_size_names_the_largest_part(tmp_path, monkeypatch, files, part, pack):
    monkeypatch.setattr(sizes, "MAX_FILES", 8)
    entry = pack(tmp_path / ("a.zip" if pack is write_zip else "a"), {"bot.py": ""} | files)
    with pytest.raises(InputError, match=rf" {part}(\. |$)"):
        take_snapshot(entry, tmp_path / "out", max_size=1000)
    assert not list((tmp_path / "out").iterdir())


def test_an_environment_does_not_make_a_students_loose_files_too_large(tmp_path):
    paths = [("bot.py",), ("rl", "conda-meta", "history"), ("rl", "lib", "large.so")]
    write_within_limits(dict.fromkeys(paths, lambda: io.BytesIO(bytes(400))), tmp_path / "out", "ada", 1000)
    assert [path.name for path in (tmp_path / "out").rglob("*")] == ["bot.py"]
