import json
import os
import signal
from pathlib import Path

import pytest
from scripts import script, write, write_zip

from arena.entrants.sources import find_bot, find_bots
from arena.entrants.submissions import SUBMITTED, locked_submissions, store_version, submitted_bots, versions_of

FIRST, SECOND, BROKEN = script(), script("reply = legal[-1]"), script("1 / 0")


def _kept(name):
    return [path.read_text() for path in versions_of(name).values()]


def _listed(command):
    return {bot["bot"]: bot for bot in json.loads(command("bots", "--format", "json").stdout)["bots"]}


def test_versions_are_kept_and_a_failure_leaves_the_current_one(command):
    assert "submitted as mine@1" in command("submit", write("mine.py", FIRST)).stdout
    assert "unchanged since mine@1" in command("submit", "mine.py").stdout
    assert "submitted as mine@2" in command("submit", write("mine.py", SECOND)).stdout
    assert "ZeroDivisionError" in command("submit", write("mine.py", BROKEN), status=1).stdout
    assert (SUBMITTED / "mine.py").read_text() == SECOND
    assert find_bot("mine@1").path.read_text() == FIRST
    assert "submitted as mine@3" in command("submit", "mine@1").stdout
    assert _kept("mine") == [FIRST, SECOND, FIRST]
    listed = _listed(command)
    assert (listed["mine"]["versions"], listed["mine"]["origin"]) == ([1, 2, 3], "mine.py")
    assert listed["greedy"]["kind"] == "house"
    assert f"{listed['mine']['version']}  @1 @2 @3  scopa  mine.py" in command("bots").stdout


def test_the_stored_layout_is_the_documented_one(command):
    command("submit", write("work/mine.py"))
    files = {str(path.relative_to(SUBMITTED)): path.read_text() for path in SUBMITTED.rglob("*") if path.is_file()}
    version = {".versions/mine/1/mine.py": FIRST, ".versions/mine/1/.origin": "work/mine.py\n"}
    version[".versions/mine/1/.game"] = '{"name":"scopa","reference":"scopa"}\n'
    assert json.loads(files.pop(".versions/mine/1/.details")).keys() == {"args", "date", "note"}
    assert files == {"mine.py": FIRST, ".versions/.lock": ""} | version


def test_a_version_keeps_its_arguments_and_its_note(command):
    write("mine.py", f"import sys\nassert sys.argv[1] == '--risk'\n{FIRST}")
    for risk, note in ((1, ()), (2, ("--note", "bolder")), (2, ())):
        command("submit", f"mine.py --risk {risk}", *note)
    (listed,) = (bot for bot in json.loads(command("bots", "--format", "json").stdout)["bots"] if bot["bot"] == "mine")
    kept = [(each["args"], each["note"], bool(each["date"])) for each in listed["history"]]
    assert kept == [(["--risk", "1"], None, True), (["--risk", "2"], "bolder", True)]
    assert [bot.args[1] for reference in ("mine", "mine@1", "mine@*") for bot in find_bots(reference)] == list("2112")


def test_a_name_from_elsewhere_needs_a_flag(command):
    command("submit", write("a/mine.py", FIRST))
    other = write("b/mine.py", SECOND)
    assert "belongs to a bot from a/mine.py" in command("submit", other, status=2).stdout
    assert "only by case" in command("submit", write("Mine.py"), "--replace", status=2).stdout
    assert _kept("mine") == [FIRST]
    command("submit", other, "--name", "yours")
    command("submit", other, "--replace")
    assert (_kept("mine"), _kept("yours")) == ([FIRST, SECOND], [SECOND])
    command("submit", "a/mine.py", status=2)


@pytest.mark.parametrize("name", ["Greedy", "../up", ".hidden", "-flag", "mine@2", "a*", "__pycache__", "界" * 70])
def test_a_name_that_cannot_be_stored_is_refused(command, name):
    assert "--name" in command("submit", write("mine.py"), f"--name={name}", "--trust-bots", status=2).stdout
    assert not Path("bots").exists()


def test_a_class_is_submitted_at_once(command):
    write("in/Niccolo\u0300 Rossi/bot.py")
    write("in/anna/my bot.py")
    write("in/bruno/my bot.py", SECOND)
    write("in/carla/bot.py", BROKEN)
    write("in/dario/bot.zip", "not an archive")
    members = {"ex/bot.py": "import helper", "ex/helper.py": FIRST, "ex/bot.yaml": "run: python bot.py\nname: Elena"}
    write_zip(write("in/elena/bot.zip"), members | {"__MACOSX/ex/._bot.py": "x"})
    shown = command("submit", "in/*/*", "missing.py", status=1).stdout
    assert "7 bots: 4 submitted, 2 refused, 1 failed." in shown
    stored = {"Niccolò Rossi.py", "anna-my bot.py", "bruno-my bot.py", "Elena"}
    assert {path.name for path in submitted_bots().values()} == stored
    assert "submitted as anna-my bot@2" in command("submit", write("in/anna/my bot.py", SECOND)).stdout


def test_the_submitted_name_outranks_a_manifest_and_a_folder(command):
    write("a/bot.py")
    write("a/bot.yaml", "run: python bot.py\nname: theirs")
    command("submit", "a", "--name", "ours")
    command("submit", write("b.py"), "--name", "main")
    assert [name for name, bot in _listed(command).items() if bot["kind"] == "submitted"] == ["main", "ours"]


def test_bad_input_alone_exits_2_and_writes_nothing(command):
    shown = command("submit", "missing.py", "greedy", "none*", write("notes.txt", "hello"), status=2).stdout
    assert "4 bots: 4 refused." in shown
    assert "--name is for one bot" in command("submit", write("a.py"), write("b.py"), "--name", "x", status=2).stderr
    assert not Path("bots").exists()


def test_a_missing_toolchain_stops_only_its_own_bot(command):
    write("exotic/bot.yaml", "run: ghc-0.1 bot.xyz")
    assert "needs `ghc-0.1`" in command("submit", "exotic", write("mine.py"), status=1).stdout
    assert list(submitted_bots()) == ["mine"]


def test_a_bot_copied_in_by_hand_is_kept_when_replaced_by_another_shape(command):
    write(SUBMITTED / "mine.py", SECOND)
    write("mine/main.py", "import helper")
    write("mine/helper.py")
    command("submit", "mine", status=2)
    command("submit", "mine", "--replace")
    assert submitted_bots() == {"mine": SUBMITTED / "mine"}
    assert versions_of("mine")[1].read_text() == SECOND


@pytest.mark.parametrize("renames", range(3))
def test_a_crash_at_any_step_loses_nothing_and_submitting_again_repairs_it(tmp_path, monkeypatch, renames):
    monkeypatch.chdir(tmp_path)
    with locked_submissions():
        store_version("mine", write("mine.py", FIRST), "here")
    folder, allowed = write("mine/bot.py", SECOND).parent, iter(range(renames))

    def rename(source, target):
        if next(allowed, None) is None:
            raise OSError("the power went")
        os.rename(source, target)  # noqa: PTH104 - Path's is the one replaced

    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr(Path, "rename", rename)
        patch.setattr(Path, "replace", rename)
        store_version("mine", folder, "here")
    assert versions_of("mine")[1].read_text() == FIRST
    store_version("mine", folder, "here")
    assert (list(versions_of("mine")), submitted_bots()) == ([1, 2], {"mine": SUBMITTED / "mine"})


def test_ctrl_c_waits_until_the_bot_is_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt), locked_submissions():
        signal.raise_signal(signal.SIGINT)
        store_version("mine", write("mine.py"), "here")
    assert list(submitted_bots()) == ["mine"]
