"""Packages and large entries on a server and on a cluster."""

import os
from contextlib import ExitStack

import pytest
from commands import arena, standings, wait_for
from entries import BOT
from package_index import serving_index
from scripts import write_folder
from serving import QUICK, Server
from workers.test_cluster import Cluster

pytestmark = pytest.mark.slow


@pytest.fixture
def needy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with serving_index(monkeypatch) as index:
        index.publish("tiny")
        yield write_folder(tmp_path / "needy", {"main.py": f"import tiny\n{BOT}", "requirements.txt": "tiny"})


def test_an_upload_brings_its_packages_and_a_large_checkpoint(needy, tmp_path):
    (needy / "model.pt").write_bytes(os.urandom(110 << 20))
    server = Server(tmp_path, QUICK + "limits: {entry_size: 150MB}\n")
    try:
        ada = server.newcomer("ada")
        done = arena("submit", needy, "--to", server.url, cwd=tmp_path, env={"ARENA_TOKEN": ada.token})
        assert "tiny 1.0" in done.stdout
        assert wait_for(lambda: (row := server.standings().get("ada")) and row["matches"] and row)["faults"] == 0
    finally:
        server.stop()


def test_a_worker_installs_the_packages_for_itself(needy, tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.worker("far")
        flags = ("--target", 1, "--matches", 2, "--cluster", cluster.address, "--out", "out")
        arena("run", needy, "random", *flags, cwd=tmp_path)
    assert standings(tmp_path / "out")["needy"]["faults"] == 0
    assert list((tmp_path / "far").rglob("tiny.py")) and not list((tmp_path / "cache").rglob("tiny.py"))
    assert "tiny 1.0" in (tmp_path / "out" / "arena.log").read_text()
