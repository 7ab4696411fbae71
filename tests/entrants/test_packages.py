"""An entry's requirements.txt, against an index on loopback."""

import os
import shutil
import threading
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from commands import descendants, living, standings, started, wait_for
from entries import BOT, fault_in_check
from package_index import serving_index
from scripts import write, write_folder
from tables import HELLO

from arena.entrants import installer, package_cache, wheels
from arena.entrants.installer import pip_settings
from arena.entrants.manifest import Recipe
from arena.entrants.packages import Packages
from arena.entrants.requirements import find_requirements, read_requirements
from arena.entrants.sources import path_source
from arena.errors import HostError
from arena.referee.faults import BotError
from arena.referee.limits import Limits


@pytest.fixture
def index(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with serving_index(monkeypatch) as index:
        # Asking pip takes longer than installing. The commands that a test starts still do.
        monkeypatch.setattr(installer, "pip_settings", lambda: {"index-url": os.environ["PIP_INDEX_URL"]})
        yield index


def entry(folder, requirements, code="", **files):
    return write_folder(folder, {"main.py": f"{code}\n{BOT}", "requirements.txt": requirements} | files)


def provide(folder, **limits):
    """As a new run would."""
    with closing(package_cache.Holds()) as holds:
        packages = Packages(folder, folder.name, Limits(**limits), holds, confined=True)
        return packages.for_recipe(Recipe(("python", "main.py")))


def fetched(index):
    return {path.split("/")[2].partition("-")[0] for path in index.requests if path.startswith("/files/")}


def modules(installed):
    return sorted(path.stem for path in installed.folder.glob("*.py"))


def test_each_entry_plays_with_its_own_versions_and_a_second_run_needs_no_index(index, command, tmp_path):
    for version in ("1.0", "2.0"):
        index.publish("tiny", version, needs=["msgspec"])
        entry(tmp_path / f"v{version}", f"tiny=={version}\nclick", f"import tiny\nassert tiny.VERSION == {version!r}")
    index.publish("msgspec", "999.0")
    index.publish("click", "999.0")
    write(tmp_path / "plain.py", f"import importlib.util\nassert not importlib.util.find_spec('tiny')\n{BOT}")
    done = command("run", "v1.0", "v2.0", "plain.py", "--target", 1, "--matches", 2, "--jobs", 1, "--out", "out")
    assert {(row["status"], row["faults"]) for row in standings(tmp_path / "out").values()} == {("rated", 0)}
    assert "tiny 2.0" in done.stderr
    assert fetched(index) == {"tiny"}

    index.status = 503
    index.requests.clear()
    assert modules(provide(entry(tmp_path / "retyped", "# mine\r\nClick\r\nTiny == 2.0\r\n"))) == ["tiny"]
    assert index.requests == []


def test_only_wheels_come_only_from_the_organisers_index_and_their_code_stays_in_the_sandbox(
    index, workspace, tmp_path, monkeypatch
):
    canary = f"try:\n    open({str(tmp_path / 'canary')!r}, 'w')\nexcept OSError:\n    pass"
    hooks = dict.fromkeys(
        ["sitecustomize.py", "compileall.py", "hooked/__init__.py", "hooked/local.py", "more/deep.py"], canary
    )
    index.publish("hooked", files=hooks | {"hooked.pth": f"import os; exec({canary!r})\nmore", "json.py": "1 / 0"})
    elsewhere = index.publish("elsewhere")
    index.publish("linked", needs=[f"elsewhere @ {elsewhere}"])
    index.publish("scopa_arena", "999.0")
    index.publish("random")
    index.files["source-1.0.tar.gz"] = b"never read"
    lines = [f"--index-url {index.url}/other", f"elsewhere @ {elsewhere}", "./local", "linked", "source", "hooked"]
    settings = {
        "uv.toml": f'index-url = "{index.url}/other"\nno-binary = true',
        "pip.conf": f"[global]\nindex-url = {index.url}/other",
        "local/setup.py": canary,
    }
    folder = entry(
        tmp_path / "mine",
        "\n".join([*lines, "scopa-arena==999.0", "random"]),
        "import deep\nfrom hooked import local",
        **settings,
    )
    monkeypatch.chdir(folder)
    monkeypatch.setattr(installer, "pip_settings", pip_settings)
    monkeypatch.delenv("UV_NO_CONFIG")
    monkeypatch.setenv("UV_NO_SYSTEM_CONFIG", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert fault_in_check(workspace, folder) is None
    assert not (tmp_path / "canary").exists()
    assert fetched(index) == {"hooked", "linked"}
    assert not [path for path in index.requests if path.startswith("/other")]
    problems = provide(folder).problems
    for problem, line, word in zip(problems, lines[:5], ["index", "URL", "path", "URL", "source"], strict=True):
        assert word in problem.partition(line[:60])[2]


def test_a_line_that_cannot_be_installed_matters_only_if_the_bot_imports_it(index, workspace, tmp_path):
    index.publish("tiny")
    index.publish("pywin32", "306", tag="cp311-cp311-win_amd64")
    freeze = "absent==1.0\npywin32==306\ntiny==1.0\nwinonly==1; sys_platform == 'win32'\n".encode("utf-16")
    assert fault_in_check(workspace, entry(tmp_path / "fine", freeze, "import tiny")) is None
    assert "/simple/winonly/" not in index.requests

    needy = entry(tmp_path / "needy", freeze, "import tiny, absent")
    assert "line 1: `absent==1.0`" in fault_in_check(workspace, needy).message
    index.status = 503
    assert modules(provide(needy)) == ["tiny"]
    index.status = None
    index.publish("absent")
    assert modules(provide(needy)) == ["absent", "tiny"]


def test_what_the_bot_imports_comes_first_within_the_size_limit(index, tmp_path):
    for name, size in {"ballast": 600 << 10, "bomb": 20 << 20, "weights": 600 << 10}.items():
        index.publish(name, files={f"{name}.py": "", f"{name}.bin": bytes(size)})
    installed = provide(entry(tmp_path / "mine", "ballast\nbomb\nweights", "import weights"), package_size=1 << 20)
    assert modules(installed) == ["weights"]
    assert ["package_size" in problem for problem in installed.problems] == [True, True]
    assert not list((tmp_path / "cache").rglob("bomb*"))


def test_packages_false_installs_nothing(index, command, tmp_path):
    index.publish("tiny")
    entry(tmp_path / "needy", "tiny", "import tiny")
    entry(tmp_path / "modest", "tiny\nclick")
    write(tmp_path / "cup.yaml", "packages: false\nlimits: {memory: 1GB}\nbots: [needy, modest, random]\nmatches: 2")
    command("run", "cup.yaml", "--target", 1, "--jobs", 1, "--out", "out")
    rows = standings(tmp_path / "out")
    assert (rows["needy"]["status"], rows["modest"]["status"], index.requests) == ("benched", "rated", [])


def test_an_index_that_cannot_be_reached_is_the_machines_failure(index, command, tmp_path, monkeypatch):
    entry(tmp_path / "needy", "tiny", "import tiny")
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me:secret@") + "/secret")
    index.status = 503
    done = command("run", "needy", "random", "--out", "out", status=1)
    assert "needy" in done.stderr and "secret" not in done.stderr
    assert index.url not in done.stderr.partition("\n")[0]  # a contest's participant is shown this line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "failure",
    [
        "silent",
        "full",
        403,
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("closed", "cut", "offline", 401)),
    ],
)
def test_no_failure_of_the_index_or_the_disk_is_blamed_on_the_bot_or_remembered(index, tmp_path, monkeypatch, failure):
    index.publish("tiny", files={"tiny.py": "", "data": os.urandom(1 << 20)})
    folder = entry(tmp_path / "needy", "tiny", "import tiny")
    with monkeypatch.context() as patch, pytest.raises(HostError):
        if failure == "silent":
            patch.setattr(index, "is_open", threading.Event())
        elif failure == "closed":
            patch.setattr(index, "verify_request", lambda *_: False)
        elif failure == "offline":
            patch.setenv("UV_OFFLINE", "1")
        elif failure == "cut":
            patch.setattr(index, "cuts_after", 1)
        elif failure == "full":
            patch.setattr(wheels.shutil, "disk_usage", lambda _: namedtuple("Disk", "free")(1 << 30))
        else:
            patch.setattr(index, "status", failure)
        provide(folder, install_time=0.1 if failure == "silent" else 300)
    assert modules(provide(folder)) == ["tiny"]


def test_a_kill_leaves_no_installer_running_and_two_runs_at_once_share_one_installation(index, tmp_path):
    index.publish("tiny")
    folder = entry(tmp_path / "needy", "tiny", "import tiny")
    index.is_open.clear()
    with started("check", folder, cwd=tmp_path) as check:
        wait_for(lambda: index.requests)
        installers = descendants(check.pid, "--dry-run")
    assert installers
    wait_for(lambda: not living(installers))
    index.is_open.set()
    index.requests.clear()
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(provide, [folder, folder])
    assert (modules(first), second) == (["tiny"], first)
    assert index.requests.count("/simple/tiny/") == 2  # once to choose its version, and once to fetch it
    assert not list((tmp_path / "cache").glob("*/*/*/draft-*"))


def test_the_cache_is_bounded_and_loses_nothing_that_is_in_use(index, workspace, tmp_path, monkeypatch):
    def cached():
        return sorted(path.stem for path in (tmp_path / "cache").rglob("*.bin"))

    monkeypatch.setattr(package_cache, "KEPT_SIZE", 7 << 19)  # three of these packages
    for name in "abcde":
        index.publish(name, files={f"{name}.py": "", f"{name}.bin": bytes(1 << 20)})
        entry(tmp_path / name, name, f"import {name}")
    workspace.prepare(playing := workspace.enter(path_source(tmp_path / "a")), Limits(), HELLO)
    for name in "bcdb":
        provide(tmp_path / name)
    workspace.keep_only([playing])
    provide(tmp_path / "e")
    assert cached() == sorted("abde" * 2)  # each as a wheel and in a set
    workspace.keep_only([])
    assert modules(provide(tmp_path / "c")) == ["c"]
    assert cached() == sorted("bcde" * 2)


@pytest.mark.slow
def test_the_cache_may_be_deleted_in_part(index, tmp_path):
    index.publish("tiny")
    shutil.rmtree(provide(folder := entry(tmp_path / "needy", "tiny")).folder)
    assert modules(provide(folder)) == ["tiny"]


def test_a_bot_can_neither_change_its_packages_nor_read_anothers(index, workspace, tmp_path):
    index.publish("tiny")
    index.publish("other")
    theirs = provide(entry(tmp_path / "theirs", "other")).folder / "other.py"
    mine = provide(entry(tmp_path / "same", "tiny")).folder / "tiny.py"
    before = mine.stat()
    code = f"""import contextlib, os
mine, theirs = {str(mine)!r}, {str(theirs)!r}
os.chmod(mine, 0), os.utime(mine, (1, 1))
for attempt, *arguments in [
    (open, theirs), (open, mine, "a"), (open, mine + "x", "w"), (os.truncate, mine, 0), (os.remove, mine),
    (os.rename, mine, "taken"), (os.link, mine, "taken"), (open, os.path.dirname(mine) + ".lock"),
]:
    with contextlib.suppress(OSError):
        attempt(*arguments), exit(str(arguments))
import tiny"""
    assert fault_in_check(workspace, entry(tmp_path / "mine", "tiny", code)) is None
    assert mine.stat().st_ctime_ns == before.st_ctime_ns
    assert mine.read_text() == "VERSION = '1.0'"


@pytest.mark.slow
def test_a_pin_overrules_the_arenas_own_version_and_extras_and_conflicts_are_followed(index, workspace, tmp_path):
    index.publish("click", "0.1")
    index.publish("added")
    index.publish("tiny", needs=["added; extra == 'more'", "click<1"])
    code = "import added, click, tiny\nassert click.VERSION == '0.1'"
    folder = entry(tmp_path / "mine", "tiny[more]\nclick==0.1\nflask", code)
    assert fault_in_check(workspace, folder) is None
    assert ["`flask`" in problem for problem in provide(folder).problems] == [True]


@pytest.mark.slow
def test_a_build_has_the_packages_too(index, workspace, tmp_path):
    index.publish("tiny")
    manifest = {"bot.yaml": "build: python -c 'import tiny'\nrun: python main.py"}
    assert fault_in_check(workspace, entry(tmp_path / "mine", "tiny", **manifest)) is None


CLEAN = "# Mine, però\nnumpy>=2\nScikit_Learn[alldeps] == 1.5.*  # why\n\ntiny==1.0 \\\n    --hash=sha256:00\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_requirements_read_the_same_however_they_were_saved(tmp_path, encoding, ending):
    (file := tmp_path / "requirements.txt").write_bytes(CLEAN.replace("\n", ending).encode(encoding))
    lines = [(line.number, line.text, line.refusal) for line in read_requirements(file)]
    assert lines == [(2, "numpy>=2", None), (3, "scikit-learn[alldeps]==1.5.*", None), (5, "tiny==1.0", None)]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("-i https://example.invalid/simple", "an index"),
        ("--extra-index-url=https://example.invalid", "an index"),
        ("--find-links wheels", "an index"),
        ("git+https://example.invalid/a.git#egg=a", "a URL"),
        ("a @ https://example.invalid/a-1-py3-none-any.whl", "a URL"),
        ("a @ file:///C:/conda/a/work", "a path"),
        ("-r ../secrets.txt", "a path"),
        ("-e .", "a path"),
        ("a-1.0.tar.gz", "a path"),
        ("a-1-py3-none-any.whl", "a path"),
        ("--no-binary :all:", "an option"),
        ("a==1 --config-settings x=y", "not a package"),
        ("a===${TOKEN}", "not a package"),
        ("numpy=1.26=py311", "not a package"),
        ("a; " + "(" * 240 + "os_name == 'x'" + ")" * 239, "not a package"),
    ],
    ids=lambda text: text[:20],
)
def test_a_line_that_names_more_than_a_package_is_refused(tmp_path, line, word):
    (found,) = read_requirements(write(tmp_path / "requirements.txt", line))
    assert word in found.refusal


@pytest.mark.parametrize("text", ["a\n" * 1001, "#" * (2 << 20)], ids=["lines", "bytes"])
def test_requirements_past_the_limits_are_the_bots_failure(tmp_path, text):
    with pytest.raises(BotError, match="limit"):
        read_requirements(write(tmp_path / "requirements.txt", text))


@pytest.mark.parametrize(
    ("run", "files", "found"),
    [
        ("python a.py", ["a.py", "Requirements.txt.txt", "docs/requirements.txt"], "Requirements.txt.txt"),
        ("python src/a.py", ["src/a.py", "src/requirements.txt", "requirements.txt"], "src/requirements.txt"),
        ("python a.py", ["a.py", "docs/conf.py", "docs/requirements.txt"], None),
        ("sh ./run.sh", ["run.sh", "a.py", "requirements.txt"], "requirements.txt"),
        ("node a.js", ["a.js", "train.py", "requirements.txt"], None),
    ],
)
def test_the_requirements_are_those_of_the_python_program_that_runs(tmp_path, run, files, found):
    write_folder(tmp_path, dict.fromkeys(files, "python a.py"))
    assert find_requirements(tmp_path, Recipe(tuple(run.split()))) == (found and tmp_path / found)
