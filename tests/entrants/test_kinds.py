"""Entries as people hand them in."""

import re
import shutil
import subprocess
import unicodedata

import pytest
from entries import (
    AS_LIBRARY,
    BOT,
    C_TEST,
    COMMON,
    JAVA,
    JAVASCRIPT,
    NOT_THIS,
    RARER,
    SDK_BOT,
    C,
    c_with,
    fault_in_check,
    macos_zip,
)
from scripts import notebook, script, write, write_folder, write_tar, write_zip
from tools import need, need_tools_for

from arena.entrants.sources import path_source
from arena.errors import InputError
from arena.referee.limits import Limits


def fault_of(workspace, tmp_path, files, **limits):
    need_tools_for(*files)
    return fault_in_check(workspace, write_folder(tmp_path / "mine", files), Limits(**limits))


@pytest.mark.parametrize("kind", [*COMMON, *(pytest.param(kind, marks=pytest.mark.slow) for kind in RARER)])
def test_the_entry_plays(workspace, tmp_path, kind):
    need(*["cmake"] * (kind == "CMake"))
    assert fault_of(workspace, tmp_path, (COMMON | RARER)[kind]) is None


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": "exec(open('code.txt').read())", "code.txt": BOT, "agent.py": script("1 / 0")},
        {"bot.py": BOT, "main.py": script("1 / 0")},
        {"bot.py": BOT, "main.py": "import json\njson.dumps = repr\nimport bot"},
        {"bot.py": BOT, "bot.yml": "depth: 3"},
        {"bot.py": BOT, "bot.yml": "run: python old.py", "old.py": script("1 / 0")},
        {"bot.py": BOT, "bot.yml": "run: python mybot.py", "mybot.py": script("1 / 0")},
        {"bot.py": BOT, "bot.yml": "build: exit 1\nrun: python bot.py"},
        {"agent.py": BOT, "bot.ipynb": notebook(script("1 / 0"))},
        {"agent.py": BOT, "old.zip": b"PK"},
        {"test.py": BOT, "old/agent.py": script("1 / 0")},
        {"bot.c": C, "old/draft.c": "#error"},
        {"test.c": C, "old/agent.c": C + "#error"},
        {"agent.py": BOT, "agent.ipynb": notebook(script("1 / 0"))},
        {"bot.py": "from numpy import random\nrandom.seed(1)\n" + BOT, "random/notes.txt": ""},
    ],
)
def test_the_file_that_the_names_point_to_runs(workspace, tmp_path, files):
    assert fault_of(workspace, tmp_path, files) is None


@pytest.mark.parametrize(
    "files",
    [
        {"one.py": BOT, "two words.py": SDK_BOT, "utils.py": ""},
        {"one.c": C, "two.c": C, "test.c": C_TEST},
        {"one.ipynb": notebook(BOT), "two.cjs": JAVASCRIPT},
        {"one.py": "import lib.a", "two.py": "import lib.a", "lib/a.py": BOT},
    ],
)
def test_a_real_doubt_names_the_candidates_and_a_line_that_settles_it(workspace, tmp_path, files):
    try:
        message = fault_of(workspace, tmp_path, files).message
    except InputError as error:
        message = str(error)
    assert [name for name in files if name in message] == list(files)[:2]
    assert fault_of(workspace, tmp_path, files | {"bot.yaml": re.search("`(run: .*)`", message)[1]}) is None


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": "import nothing_such\n" + BOT, "old.py": BOT},
        {"agent.py": "import nothing_such\n" + BOT, "utils.py": "", "old/agent.py": BOT},
        {"main.py": "import nothing_such, bot\n" + BOT, "bot.py": ""},
        {"main.py": "import nothing_such, lib", "lib.py": AS_LIBRARY, "old/main.py": BOT},
        {"bot.py": "import nothing_such, lib", "lib.py": AS_LIBRARY, "baseline.py": "import lib\nlib.serve()"},
        {"main.py": NOT_THIS, "agent.py": "import nothing_such\n" + BOT},
    ],
)
def test_a_broken_bot_shows_its_own_error_and_no_other_file_plays_for_it(workspace, tmp_path, files):
    assert "No module named 'nothing_such'" in fault_of(workspace, tmp_path, files).message


@pytest.mark.parametrize("name", ["ada.tar.gz", "ada.TGZ", "ada.tar.xz"])
def test_a_tar_archive_plays_under_its_name(workspace, tmp_path, name):
    archive = write_tar(tmp_path / name, {"./x/bot.py": BOT, "./x/._bot.py": "", "./x/.git/config": ""})
    assert (path_source(archive).default_name, fault_in_check(workspace, archive)) == ("ada", None)


def test_an_archive_beside_a_report_is_the_bot(workspace, tmp_path):
    folder = write_folder(tmp_path / "ada", {"report.pdf": b"%PDF", "weights.txt": ""})
    write_zip(folder / "bot.zip", {"mine/bot.py": script("open('weights.txt').close()")})
    assert fault_in_check(workspace, folder) is None
    write_tar(folder / "final.tgz", {"bot.py": BOT})
    with pytest.raises(InputError, match=r"bot\.zip, final\.tgz"):
        fault_in_check(workspace, folder)


def test_a_jar_plays_within_the_limits_of_a_zip(workspace, tmp_path):
    need("javac", "java")
    subprocess.run(["javac", write(tmp_path / "Bot.java", JAVA)], check=True)
    classes = {path.name: path.read_bytes() for path in tmp_path.glob("*.class")}
    jar = write_zip(tmp_path / "ada.jar", classes | {"META-INF/MANIFEST.MF": "Main-Class: Bot\n", "w": bytes(1 << 20)})
    assert fault_in_check(workspace, jar) is None
    with pytest.raises(InputError, match=r"run: java -cp lib\.jar"):
        fault_in_check(workspace, write_zip(tmp_path / "lib.jar", classes))
    with pytest.raises(InputError, match="larger than the limit"):
        fault_in_check(workspace, shutil.copy(jar, tmp_path / "large.jar"), Limits(entry_size=1 << 20))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_zip_from_macos_has_its_names_as_the_code_spells_them(workspace, tmp_path, form):
    code = unicodedata.normalize(form, script("open('dati più/però.txt').close()"))
    archive = macos_zip(tmp_path / "a.zip", {"bot.py": code, "dati più/però.txt": ""})
    assert fault_in_check(workspace, archive) is None


def test_a_notebooks_magics_are_read_as_jupyter_reads_them_before_the_bot_starts(workspace, tmp_path):
    cells = [
        "!pip install numpy \\\n    pandas\npip install x\nfiles = !ls\nprint?",
        "\n%%time\n%time depth = 3\nwidth = %time depth + 1",
        "%matplotlib inline\nrest = (7\n% depth)\ntext = '''\n!kept'''",
        "%%bash\nexit 1",
        "%%writefile strategy.py\n%load_ext autoreload\nFIRST = 5",
        "from strategy import FIRST\nassert (files, width, rest, text, FIRST) == ([], 4, 1, '\\n!kept', 5)",
        "import builtins, sys\nassert 'IPython' not in sys.modules and 'get_ipython' not in dir() + dir(builtins)",
    ]
    assert fault_of(workspace, tmp_path, {"a.ipynb": notebook(*cells, BOT)}) is None


def test_a_damaged_notebook_is_a_failure_to_start(workspace, tmp_path):
    fault = fault_of(workspace, tmp_path, {"a.ipynb": "{"})
    assert (fault.kind, "a.ipynb cannot be read" in fault.message) == ("start", True)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"bot.yaml": "build: exit 1\nrun: ./a"}, "build"),
        ({"a.py": "1 / 0"}, "error"),
        ({"a.py": "raise SystemExit('its build exited with status 0')"}, "error"),
        ({"a.py": "pass"}, "silence"),
        ({"a.py": "import os; os.listdir('../..')"}, None),
    ],
)
def test_a_failure_to_start_has_a_code_for_its_cause(workspace, tmp_path, files, cause):
    fault = fault_of(workspace, tmp_path, files)
    assert (fault.kind, fault.cause) == ("start", cause)


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        (["# Title", "x = 1", "x +", BOT], "SyntaxError in a.ipynb, cell 3"),
        (["def think():\n    1 / 0", script("think()")], "ZeroDivisionError in a.ipynb, cell 1"),
    ],
)
def test_an_error_in_a_notebook_names_its_cell(workspace, tmp_path, cells, place):
    assert place in fault_of(workspace, tmp_path, {"a.ipynb": notebook(*cells)}).message


@pytest.mark.parametrize(
    ("name", "code", "encoding"),
    [
        ("a.py", BOT, "utf-16"),
        ("a.py", "name = 'però'\n" + BOT, "latin-1"),
        ("a.c", C, "utf-16"),
        pytest.param("a.js", JAVASCRIPT, "utf-16-le", marks=pytest.mark.slow),
        pytest.param("Bot.java", "// però\n" + JAVA, "latin-1", marks=pytest.mark.slow),
    ],
    ids=lambda value: value[:9],
)
def test_source_in_another_encoding_gets_the_advice_to_save_it_as_utf_8(workspace, tmp_path, name, code, encoding):
    message = fault_of(workspace, tmp_path, {name: code.encode(encoding)}).message
    assert message.startswith(f"{name} is not UTF-8")


DOWN = "static int down(int n) { volatile char a[1000]; a[0] = 1; return n ? down(n - 1) + a[0] : 0; }"


def test_the_stack_grows_within_the_memory_limit(workspace, tmp_path):
    assert fault_of(workspace, tmp_path, {"a.c": c_with(DOWN, each_turn="down(90000);")}, memory=128 << 20) is None


@pytest.mark.parametrize("code", ["down(-1);", "volatile char a[1 << 30]; a[0] = 1;"])
def test_a_stack_overflow_is_named(workspace, tmp_path, code):
    fault = fault_of(workspace, tmp_path, {"a.c": c_with(DOWN, each_turn=code)}, memory=64 << 20)
    assert (fault.kind, "stack" in fault.message) == ("limit", True)


def test_a_bad_pointer_is_a_crash_and_no_overflow(workspace, tmp_path):
    fault = fault_of(workspace, tmp_path, {"a.c": c_with(each_turn="*(volatile int *)8 = 1;")})
    assert (fault.kind, "signal 11" in fault.message) == ("crash", True)


def test_node_is_held_to_the_memory_limit_though_it_may_map_more(workspace, tmp_path):
    hoard = "globalThis.kept = Buffer.alloc(200 << 20, 1);\n"
    assert fault_of(workspace, tmp_path, {"a.js": hoard + JAVASCRIPT}, memory=128 << 20).kind == "limit"


@pytest.mark.slow
def test_java_25_needs_no_class(workspace, tmp_path):
    need("javac")
    if int(re.search(r"\d+", subprocess.check_output(["javac", "-version"], text=True))[0]) < 25:
        pytest.skip("needs Java 25")
    code = """class Helper { static String brace = "{"; }
    void main() {
        for (String line; (line = IO.readln()) != null; ) {
            if (line.contains("hello")) IO.println("{\\"ready\\":true}");
            else if (line.contains("legal")) IO.println(line.split("legal...")[1].split("}")[0] + "}");
        }
    }"""
    assert fault_of(workspace, tmp_path, {"my-bot 2.java": code}) is None
