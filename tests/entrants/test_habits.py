"""Ordinary habits play, or get a message that names their cause."""

import re

import pytest
from entries import BOT, JAVASCRIPT, fault_in_check
from scripts import notebook, script, write, write_folder, write_zip

from arena.entrants.sources import find_bots, path_source
from arena.errors import InputError
from arena.referee.entry_causes import cause_in_entry
from arena.sandbox.command import Command
from arena.tournament.config import config_for

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 150000000\n"
IN_JUPYTER = "try:\n    get_ipython()\n    raise SystemExit('in Jupyter')\nexcept NameError:\n    pass\n"


def test_a_notebook_from_colab_plays(workspace, tmp_path):
    cells = [
        "try:\n    import google.colab\n    raise SystemExit('in Colab')\nexcept ImportError:\n    pass",
        "from google.colab import drive, files\nfrom google.colab.patches import cv2_imshow\ndrive.mount('/content')",
        "from IPython.display import HTML, clear_output, display\nimport google.protobuf",
        script("clear_output(wait=True); display(HTML('<b>my turn</b>'))"),
    ]
    assert fault_in_check(workspace, write(tmp_path / "a.ipynb", notebook(*cells))) is None


def test_scripts_that_were_exported_from_notebooks_play(workspace, tmp_path):
    files = {
        "main.py": "get_ipython().run_line_magic('matplotlib', 'inline')\n"
        "get_ipython().run_cell_magic('time', '', 'depth = 3\\n%matplotlib inline\\n')\n"
        "get_ipython().run_cell_magic('bash', '', 'exit 1')\n"
        f"import helper\nassert depth + helper.WIDTH == 7\n{IN_JUPYTER}{BOT}",
        "helper.py": "# -*- coding: utf-8 -*-\n!pip install numpy\nfrom google.colab import drive\nWIDTH = 4",
    }
    assert fault_in_check(workspace, write_folder(tmp_path / "mine", files)) is None


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"main.py": script("open('Data\\\\w.txt')"), "data/w.txt": "", "old/w.txt": ""}, "has data/w.txt"),
        ({"main.py": "import pickle\npickle.load(open('w.pkl', 'rb'))", "w.pkl": POINTER}, "w.pkl is only a Git LFS"),
        ({"main.py": "import nothing_such"}, "requirements.txt"),
        ({"main.py": "def launch(): pass", "main.ts": JAVASCRIPT}, "main.ts is TypeScript"),
    ],
)
def test_a_fault_names_a_cause_that_shows_in_the_entry(workspace, tmp_path, files, cause):
    assert cause in fault_in_check(workspace, write_folder(tmp_path / "mine", files)).message


@pytest.mark.parametrize(
    ("log", "meant"),
    [
        ("FileNotFoundError: [Errno 2] No such file or directory: 'Weights.NPY'", "src/weights.npy"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'C:\\\\Users\\\\a\\\\table.csv'", "data/table.csv"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'data\\table.csv'", "data/table.csv"),
        ("FileNotFoundError: /content/drive/My Drive/weights.npy not found.", "src/weights.npy"),
        (
            "Error: ENOENT: no such file or directory, open './table.csv'\n    at main.js:1\nNode.js v20",
            "data/table.csv",
        ),
        ('Exception in thread "main" java.io.FileNotFoundException: table.csv (No such file)', "data/table.csv"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'Opening'", "src/opening"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'Models'", "old/models"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'src/logs/a.log'", None),
        ("ModuleNotFoundError: No module named 'Utils'", "src/utils.py"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'old_weights.npy'", None),
        ("FileNotFoundError: 'table.csv'\nTraceback (most recent call last):\nKeyError: 'weights.npy'", None),
    ],
)
def test_the_file_that_a_bot_meant_is_found_in_any_languages_error(tmp_path, log, meant):
    names = ["src/weights.npy", "data/table.csv", "src/utils.py", "main.js", "src/opening", "src/file", "old/models/a"]
    command = Command((), str(write_folder(tmp_path, dict.fromkeys(names, ""))), {}, (), 0)
    cause = cause_in_entry(log, command, installs_packages=True) or ""
    assert re.findall(r"entry has (\S+):", cause) == ([meant] if meant else [])


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"src/Player.kt": "fun main() {}", "build.gradle.kts": ""}, "Kotlin.*jar"),
        ({"Program.cs": "", "Bot.csproj": ""}, "C#.*dotnet publish"),
        ({"index.ts": JAVASCRIPT, "tsconfig.json": ""}, "TypeScript.*tsc"),
        ({"bot.rb": ""}, "Ruby.*run: ruby bot.rb"),
    ],
)
def test_another_language_is_named_with_its_way_in(workspace, tmp_path, files, words):
    with pytest.raises(InputError, match=words):
        workspace.enter(path_source(write_zip(tmp_path / "mine.zip", files)))


def test_a_bots_arguments_need_no_dash(tmp_path):
    write_folder(tmp_path, dict.fromkeys(["my.py", "ada/bot.py", "ada lovelace/bot.py"], BOT))
    assert [bot.args for each in ("my.py fill 3", "my.py a[1]") for bot in find_bots(each, tmp_path)] == [
        ("fill", "3"),
        ("a[1]",),
    ]
    for mistake in ("ada lovelac", "greedy random"):
        with pytest.raises(InputError):
            find_bots(mistake, tmp_path)


def test_a_pattern_that_the_shell_has_expanded_is_still_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "entries", {"a.py": BOT, "b.zip": "", "w.pkl": "", "marks.csv": "", "notes.yaml": ""})
    names = sorted(f"entries/{path.name}" for path in (tmp_path / "entries").iterdir())
    assert config_for(["greedy", *names]).bots == config_for(["greedy", "entries/*"]).bots
    assert not any(bot.from_pattern for bot in config_for(names[:2]).bots)


@pytest.mark.parametrize(
    ("text", "line", "mended"),
    [
        ("name:cup\nmatches: 2\nbots: [random, greedy]", 1, "name: cup"),
        ("name: cup\nmatches:2\nbots: [random, greedy]", 2, "matches: 2"),
        ("name: cup\nbots:[random, greedy]", 2, "bots: [random, greedy]"),
        ("bots:[random,greedy]", 1, "bots: [random,greedy]"),
        ("bots: [random, greedy]\nlimits: {move_time:1s}", 2, "move_time: 1s"),
        ("bots: [random, greedy]\nlimits:\n  memory:1GB", 3, "memory: 1GB"),
        ("bots: [random, greedy]\nrules:\n  target:11", 3, "target: 11"),
        ("bots:\n- random\n- bot:greedy\n  name: g", 3, "bot: greedy"),
        ("bots:\n- random\n- bot:greedy", 3, "bot: greedy"),
    ],
)
def test_a_key_without_its_space_is_shown_mended(tmp_path, text, line, mended):
    with pytest.raises(InputError) as error:
        config_for([str(write(tmp_path / "cup.yaml", text))])
    assert f"line {line}" in str(error.value) and f"`{mended}`" in str(error.value)


def test_the_organiser_raises_the_limit_on_an_entry(command, tmp_path):
    write_folder(tmp_path / "big", {"bot.py": BOT, "model.pt": bytes(3000)})
    low, high = ("--entry-size", "2KB"), ("--entry-size", "4KB")
    assert "model.pt" in command("check", "big", *low, status=2).stderr
    assert "model.pt" in command("submit", "big", *low, status=2).output
    run = ("run", "big", "random", "--target", 1, "--matches", 2, "--jobs", 1, "--out", "out")
    command(*run, *low, status=2)
    command(*run, *high)
    assert "Resuming" in command(*run).stderr
    assert "entry_size" in command(*run, *high, status=2).stderr


@pytest.mark.slow
def test_a_checkpoint_of_300_mb_has_a_way_in(command, tmp_path):
    files = {"a.ipynb": notebook("import os\nassert os.path.getsize('model.pt') == 300 << 20", BOT)}
    write_zip(tmp_path / "big.zip", files | {"model.pt": bytes(300 << 20)})
    command("check", "big.zip", status=2)
    write_zip(tmp_path / "class.zip", {"ada/big.zip": (tmp_path / "big.zip").read_bytes(), "bo/bot.py": BOT})
    command("import", "class.zip", "--platform", "folders", "--out", "entries", "--entry-size", "400MB")
    assert (tmp_path / "entries/ada/model.pt").stat().st_size == 300 << 20
    command("submit", "big.zip", "--entry-size", "400MB")
    assert "larger" not in command("bots").output
    write(tmp_path / "cup.yaml", "bots: [big, random]\nlimits: {entry_size: 400MB}\nmatches: 2")
    assert "benched" not in command("run", "cup.yaml", "--target", 1, "--jobs", 1).output
