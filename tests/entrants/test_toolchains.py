"""Toolchains and packages wherever they are installed. Whatever is opened for them, the canaries stay out of reach."""

import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from commands import standings
from entries import BOT, JAVASCRIPT, C, fault_in_check
from scripts import write, write_folder
from tools import need, slow

import arena
from arena.entrants.workspace import Workspace
from arena.errors import InputError


def executable(path, text):
    write(path, text).chmod(0o755)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def install_tool(prefix, libraries):
    """A stand-in for a toolchain: a bot in C whose code is in a shared library, and which reads its arguments."""
    need("cc")
    for folder in (prefix / "bin", libraries):
        folder.mkdir(parents=True, exist_ok=True)
    main = """#include <stdio.h>
    int play(void);
    int main(int count, char **paths) {
        while (--count) if (fopen(paths[count], "r")) return fprintf(stderr, "Error: read %s", paths[count]);
        return play();
    }"""
    compile_c = ["cc", "-x", "c", "-", "-o"]
    library = libraries / "libplay.so"
    subprocess.run([*compile_c, library, "-shared", "-fPIC"], input=C.replace("main", "play"), text=True, check=True)
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lplay"]
    subprocess.run([*compile_c, prefix / "bin" / "tool", *linking], input=main, text=True, check=True)
    return prefix / "bin" / "tool"


LAYOUTS = {
    "a home": ("", "lib", "bin"),
    "conda": ("conda/envs/a", "conda/envs/a/lib", "conda/envs/a/bin"),
    "Homebrew": ("brew/Cellar/tool/1", "brew/Cellar/play/2/lib", "brew/bin"),
    "Nix": ("store/aaaa-tool", "store/bbbb-play/lib", ".nix-profile/bin"),
    "asdf": (".asdf/installs/tool/1", ".asdf/installs/tool/1/lib", ".asdf/shims"),
}


@pytest.mark.parametrize("layout", [*list(LAYOUTS)[:2], *slow(*list(LAYOUTS)[2:])])
def test_a_toolchain_runs_and_opens_nothing_private(tmp_path, home, monkeypatch, layout):
    prefix, libraries, on_path = (home / part for part in LAYOUTS[layout])
    tool = install_tool(prefix, libraries)
    on_path.mkdir(parents=True, exist_ok=True)
    if layout == "asdf":
        executable(on_path / "tool", '#!/bin/sh\nexec asdf exec tool "$@"')
        executable(on_path / "asdf", f"#!/bin/sh\necho {tool}")
    elif on_path != tool.parent:
        (on_path / "tool").symlink_to(tool)
    monkeypatch.setenv("PATH", f"{on_path}:{os.environ['PATH']}")
    places = (".ssh/key", "brew/etc/key", "store/cccc-source/key", ".asdf/key", "conda/.condarc", "bin/script")
    canaries = [home / place for place in places] + [prefix / place for place in ("key", "etc/key", "share/notes/key")]
    words = " ".join(str(write(canary, "secret")) for canary in canaries)
    entry = write_folder(tmp_path / "mine", {"bot.yaml": f"build: tool {words}\nrun: tool {words}"})
    with Workspace(confined=True) as workspace:
        assert fault_in_check(workspace, entry) is None
    write(entry / "bot.yaml", f"run: tool {words}")
    with Workspace(confined=False) as workspace:
        assert "Error: read" in fault_in_check(workspace, entry).message


def test_results_inside_a_toolchain_are_refused_before_a_build_can_read_them(tmp_path, home, monkeypatch):
    monkeypatch.setenv("PATH", f"{install_tool(home, home / 'lib').parent}:{os.environ['PATH']}")
    with Workspace(confined=True) as workspace, pytest.raises(InputError, match="bots could read"):
        workspace.keep_private([home / "lib" / "results"])
        fault_in_check(workspace, write_folder(tmp_path / "mine", {"bot.yaml": "build: tool\nrun: ./a"}))


def test_a_shim_is_asked_where_its_program_is(tmp_path, home, monkeypatch):
    need("node")
    settings = write(home / ".volta" / "settings", shutil.which("node"))
    executable(home / ".volta" / "bin" / "node", f'#!/bin/sh\n"$(cat {settings})" "$@"\n')
    monkeypatch.setenv("PATH", f"{home}/.volta/bin:{os.environ['PATH']}")
    reads = f"require('assert').throws(() => require('fs').readFileSync('{settings}'));\n"
    with Workspace(confined=True) as workspace:
        assert fault_in_check(workspace, write(tmp_path / "a.js", reads + JAVASCRIPT)) is None


def test_a_rust_build_cannot_read_cargos_credentials(tmp_path, workspace):
    need("rustc")
    canary = write(tmp_path / ".cargo" / "credentials.toml", "secret")
    code = f'fn main() {{ println!("{{}}", include_str!("{canary}")); }}'
    assert "Permission denied" in fault_in_check(workspace, write(tmp_path / "a.rs", code)).message


def test_packages_installed_in_place_work_and_open_nothing_private(tmp_path):
    project, python = tmp_path / "project", tmp_path / "venv" / "bin" / "python"
    venv.create(tmp_path / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "venv"}))
    ours = [sysconfig.get_path("purelib"), Path(arena.__file__).parent.parent]
    write(packages / "all.pth", "\n".join(map(str, [project, tmp_path / "shared", *ours])))
    write(tmp_path / "shared" / "loose.py", "DEPTH = 1")
    canaries = [project / "mylib" / ".env", project / "marks.py", project / "entries" / "fine.py"]
    reads = f"""
import os, mylib
assert mylib.DEPTH == 1 and not os.path.exists(os.path.dirname(mylib.__file__) + "/.env")
for path in {list(map(str, canaries))}:
    try: open(path)
    except PermissionError: continue
    raise SystemExit(path)
"""
    files = {"mylib/__init__.py": "from loose import DEPTH", "mylib/.env": "secret", "marks.py": "SECRET = 1"}
    files |= {"entries/fine.py": reads + BOT, "entries/marks.py.py": "import marks\n" + BOT}
    write_folder(project, files | {"entries/rival.py": "import entries.fine\n" + BOT})
    command = [
        python,
        "-P",
        "-m",
        "arena",
        "run",
        "random",
        "entries/*",
        "--target",
        "1",
        "--matches",
        "4",
        "--out",
        "out",
    ]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = standings(project / "out")
    assert (rows["fine"]["status"], rows["fine"]["faults"]) == ("rated", 0)
    assert all("bots may not read it" in rows[name]["reason"] for name in ("marks.py", "rival"))
