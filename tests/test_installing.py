"""Each way of installing, outside the checkout, and an installation that lacks an extra."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from manual import ROOT, code_in


def shell(*words, cwd, status=0, **environment):
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | {"PIP_COMPILE": "false"} | environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def oldest_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [re.sub(">=", "==", each) for each in project["dependencies"]]


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_an_installation_runs_the_main_job(tmp_path, way):
    """The wheel is built from the sdist, is compiled, and gets the oldest libraries. The others have no compiler."""
    shell("git", "clone", ROOT, "clone", cwd=tmp_path)
    shell(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    pip, arena = (tmp_path / "venv/bin" / name for name in ("pip", "arena"))
    if way == "git":
        shell(pip, "install", f"git+{(tmp_path / 'clone').as_uri()}", cwd=tmp_path, CC="false")
    else:
        shell(sys.executable, "setup.py", "sdist", "--dist-dir", tmp_path, cwd=tmp_path / "clone", CC="false")
        (sdist,) = tmp_path.glob("*.tar.gz")
        if way == "sdist":
            shell(pip, "install", sdist, cwd=tmp_path, CC="false")
        else:
            shell(pip, "wheel", "--no-deps", sdist, cwd=tmp_path)
            oldest = oldest_requirements() if sys.version_info < (3, 12) else []  # later Pythons have no such wheels
            shell(pip, "install", *tmp_path.glob("*.whl"), *oldest, cwd=tmp_path)
    shutil.rmtree(tmp_path / "clone")
    (home := tmp_path / "home").mkdir()
    (home / "grabber.py").write_text(code_in("README", "python")[0])
    shell(arena, "submit", "grabber.py", cwd=home)
    ran = shell(
        arena, "run", "grabber", "expert", "champion --think 0", "--matches=2", "--target=1", "--out=out", cwd=home
    )
    assert "forfeits" not in ran
    for reading in ("stats", "report", "verify"):
        shell(arena, reading, "out", cwd=home)
    python = tmp_path / "venv/bin/python"
    code = "from arena import results, search; print(len(results.Results('out').matches()), search.COMPILED)"
    assert shell(python, "-c", code, cwd=home).split() == ["6", str(way == "wheel")]
    assert (home / "out/ratings.png").exists()
    if way == "git":
        advice = shell(arena, "serve", cwd=home, status=1).rpartition("run: ")[2]
        shell(*shlex.split(advice), cwd=home)
        shell(python, "-c", "import arena.server.serve", cwd=home)


@pytest.mark.parametrize(
    ("extra", "module", "arguments"),
    [
        ("server", "arena.server.serve", ["serve"]),
        ("dask", "distributed", ["run", "greedy", "random", "--cluster", "tcp://127.0.0.1:1"]),
        ("openspiel", "pyspiel", ["games", "openspiel:hex"]),
        ("kaggle", "kaggle_environments", ["games", "kaggle:rps"]),
    ],
)
def test_a_missing_extra_gives_the_line_that_installs_it(command, monkeypatch, extra, module, arguments):
    monkeypatch.setitem(sys.modules, module, None)
    advice = command(*arguments, status=1).stderr.rpartition("run: ")[2]
    assert shlex.split(advice) == [sys.executable, "-m", "pip", "install", f"scopa-arena[{extra}]"]


def test_the_main_job_imports_no_extra(tmp_path):
    code = """if True:
        import sys
        from arena.cli.main import main
        for line in ("run greedy random --matches 2 --target 1 --jobs 1 --out out", "stats out", "export out"):
            main(line.split(), standalone_mode=False)
        print(*sys.modules)"""
    loaded = set(shell(sys.executable, "-c", code, cwd=tmp_path).split())
    assert "matplotlib" in loaded
    assert loaded & {"flask", "waitress", "dask", "distributed", "pyspiel", "gymnasium", "pettingzoo"} == set()


@pytest.mark.parametrize(
    ("setting", "installer"),
    [({}, "uv"), ({"PIP_PREFER_BINARY": "1"}, "pip")],
    ids=["a setting that uv follows", "one that it does not"],
)
def test_make_installs_from_the_index_that_pip_is_set_to(tmp_path, setting, installer):
    (folder := tmp_path / "index" / "only-here").mkdir(parents=True)
    with zipfile.ZipFile(wheel := folder / "only_here-1-py3-none-any.whl", "w") as archive:
        archive.writestr("only_here.py", "")
        archive.writestr("only_here-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: only-here\nVersion: 1\n")
        archive.writestr("only_here-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("only_here-1.dist-info/RECORD", "")
    (folder / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    setting = {"PIP_INDEX_URL": folder.parent.as_uri(), "PIP_CONFIG_FILE": os.devnull, **setting}
    quick = {"PIP_COMPILE": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
    command = [sys.executable, ROOT / "install.py", "--target", tmp_path / "target", "only-here"]
    subprocess.run(command, env=setting | quick, check=True)
    assert (tmp_path / "target/only_here-1.dist-info/INSTALLER").read_text().strip() == installer
