"""Every form that a bot may take, built and played inside the sandbox."""

import logging
import subprocess

import pytest
from entries import fault_in_check
from scripts import script, write, write_folder, write_zip
from tables import HELLO
from tools import STARTERS, need, need_tools_for, slow

from arena.entrants.sources import path_source
from arena.entrants.workspace import Workspace
from arena.errors import HostError, InputError
from arena.referee.limits import Limits

C, JAVASCRIPT, JAVA = (STARTERS[language].read_text() for language in ("c", "javascript", "java"))
READS_ITS_FILE = 'java.nio.file.Files.readString(java.nio.file.Path.of("data.txt")); BufferedReader input'
FORMS = {
    "a script named like a standard module": {"json.py": script()},
    "a script saved on Windows": {"BOT.PY": "\ufeff" + script().replace("\n", "\r\n")},
    "a script with no suffix": {"mine": "#!/usr/bin/env python3\r\n" + script()},
    "a package with data": {
        "main.py": "import lib.play",
        "lib/play.py": script('open("data.txt").close()'),
        "data.txt": "",
    },
    "an ES module": {
        "a.mjs": JAVASCRIPT.replace('const readline = require("node:readline")', 'import readline from "readline"')
    },
    "JavaScript in two files": {"bot.js": 'require("./play")', "play.js": JAVASCRIPT},
    "C in two files": {
        "main.c": "int play(void); int main(void) { return play(); }",
        "play.c": C.replace("main", "play"),
    },
    "C++": {
        "-a.cpp": C.replace("#include <stdio.h>", "#include <cstdio>").replace("char *line = NULL", "char *line{}")
    },
    "Java in a package, with data": {
        "Main.java": "package it.mine;\n"
        + JAVA.replace("public class", "class").replace("BufferedReader input", READS_ITS_FILE),
        "data.txt": "",
    },
    "a project with its code in src": {"README.md": "", "src/bot.py": "import play", "src/play.py": script()},
    "a manifest with make": {
        "bot.yaml": "build: make\nrun: out/b",
        "src/b.c": C,
        "Makefile": "all:\n\tmkdir out && cc -o out/b src/b.c",
    },
    "a manifest with arguments": {
        "bot.yaml": "run: python3 src/a.py 'x y'",
        "src/a.py": script('assert sys.argv[1] == "x y"'),
    },
}
RARER_FORMS = {"a renamed Java file": {"Jávier Java.java": JAVA}}


def _folder(root, files):
    return write_folder(root / "mine", files)


@pytest.mark.parametrize("form", [*FORMS, *slow(*RARER_FORMS)])
def test_the_form_plays(workspace, tmp_path, form):
    need_tools_for(*(files := (FORMS | RARER_FORMS)[form]))
    assert fault_in_check(workspace, _folder(tmp_path, files)) is None


def test_a_folder_that_holds_only_an_archive_is_that_archive(workspace, tmp_path):
    (tmp_path / "Ida Neri_88_file").mkdir()
    write_zip(tmp_path / "Ida Neri_88_file" / "bot.zip", {"mine/bot.py": script()})
    assert fault_in_check(workspace, tmp_path / "Ida Neri_88_file") is None


def test_a_binary_plays_without_its_executable_bit(workspace, tmp_path):
    need("cc")
    subprocess.run(["cc", "-Wall", "-Wextra", "-Werror", "-std=c11", "-o", tmp_path / "b", STARTERS["c"]], check=True)
    (tmp_path / "b").chmod(0o644)
    assert fault_in_check(workspace, tmp_path / "b") is None


def test_a_compilers_error_is_shown(workspace, tmp_path):
    need("cc")
    fault = fault_in_check(workspace, write(tmp_path / "mine.c", "int main() { return undeclared; }"))
    assert fault.kind == "start"
    assert "mine.c:1:21: error" in fault.message
    assert "return undeclared;" in fault.stderr


def test_a_missing_header_is_no_missing_toolchain(workspace, tmp_path):
    need("cc")
    assert "stack: No such file" in fault_in_check(workspace, write(tmp_path / "mine.c", "#include <stack>")).message


def test_a_build_runs_once_for_each_content(tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    for step, builds in (("echo 1 > made", 1), ("echo 1 > made", 1), ("echo 2 > made", 2)):
        folder = _folder(tmp_path, {"bot.yaml": f"build: {step}\nrun: python made"})
        with Workspace(confined=True) as workspace:
            program = workspace.prepare(workspace.enter(path_source(folder)), Limits(), HELLO)
            assert (workspace.root / program.folder / "made").read_text() == f"{step[5]}\n"
        assert caplog.messages.count("Building mine") == builds


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        ("echo x > {outside}", "Permission denied"),
        ("cat {outside}", "Permission denied"),
        ("python -c 'import socket; socket.socket()'", "not permitted"),
        ("sleep 60", "took longer than 300 ms"),
    ],
)
def test_a_build_is_confined(workspace, tmp_path, step, problem):
    outside = write(tmp_path / "outside", "untouched")
    folder = _folder(
        tmp_path, {"bot.yaml": f"build: {step.format(outside=outside)}\nrun: python bot.py", "bot.py": script()}
    )
    assert problem in fault_in_check(workspace, folder, Limits(build_time=0.3 if "sleep" in step else 60)).message
    assert outside.read_text() == "untouched"


@pytest.mark.parametrize(
    "files",
    [
        {"bot.yaml": "run: ghc-0.1 a"},
        {"bot.yaml": "build: ghc-0.1 a\nrun: ./a"},
        {"bot.yaml": "build: cd . && ghc-0.1 a\nrun: ./a"},
        {"bot.yaml": "build: make\nrun: ./a", "Makefile": "all:\n\tghc-0.1 a"},
        {"mine": "#!/usr/bin/env ghc-0.1"},
    ],
)
def test_a_missing_toolchain_is_the_hosts_problem(workspace, tmp_path, files):
    with pytest.raises(HostError, match=r"mine needs `ghc-0\.1`, which this machine lacks"):
        fault_in_check(workspace, _folder(tmp_path, files))


@pytest.mark.parametrize(
    "files",
    [{"bot.yaml": "run: pyhton bot.py"}, {"bot.yaml": "build: pyhton a\nrun: ./a"}, {"mine": "#!/usr/bin/pyhton"}],
)
def test_a_misspelt_program_is_the_entrys_fault(workspace, tmp_path, files):
    fault = fault_in_check(workspace, _folder(tmp_path, files))
    assert (fault.kind, "pyhton" in fault.message) == ("start", True)


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.py": "", "b.py": ""}, "several programs"),
        ({"notes.txt": ""}, "is not a bot"),
        ({"notes.txt": "", "src/a.c": "", "src/b.c": ""}, "no main function in src/a.c, src/b.c"),
        ({"bot.yaml": "build: make"}, "needs `run:`"),
        ({"bot.yaml": "rnu: a"}, "line 1: unknown key 'rnu'"),
        ({"bot.yaml": "run: make && ./a"}, "with no shell"),
    ],
)
def test_what_is_no_bot_is_refused_with_the_reason(workspace, tmp_path, files, problem):
    with pytest.raises(InputError, match=problem):
        workspace.enter(path_source(_folder(tmp_path, files)))
