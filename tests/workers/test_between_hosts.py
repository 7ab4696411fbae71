"""The manual's cluster recipe, word for word, on three hosts with a slow network that fails."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from commands import arena, wait_for
from hosts import Network
from manual import code_in
from small_games import nim
from tables import TRIVIAL_BOT
from tools import need

from tournaments import exported, stored_pairs

HEAD, *WORKERS = "10.0.0.1", "10.0.0.2", "10.0.0.3"


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make network namespaces")
def test_the_manuals_cluster_survives_a_cut_link_and_plays_as_one_machine_does(tmp_path):
    need("unshare", "nsenter", "ip", "openssl", "cc")
    certificate, settings, scheduler, worker, play = code_in("cluster", "sh")[:5]
    contest = tmp_path / "contest"
    contest.mkdir()
    shutil.copy(TRIVIAL_BOT, contest / "mybot.c")
    subprocess.run(certificate, shell=True, cwd=contest, check=True, capture_output=True)

    with ExitStack() as stack:
        network = Network(stack, delay=0.025)

        def start(address, command, folder, name):
            path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
            own = (
                {"PATH": path, "TMPDIR": str(folder), "XDG_CACHE_HOME": str(folder)}
                if folder != contest
                else {"PATH": path}
            )
            log = stack.enter_context((tmp_path / f"{name}.log").open("w"))
            words = ["sh", "-c", f"{settings}\nexec {command}"]
            return network.start(address, words, folder, env=os.environ | own, stdout=log, stderr=log)

        def logged(name):
            return (tmp_path / f"{name}.log").read_text()

        network.add_host(HEAD)
        start(HEAD, scheduler, contest, "scheduler")
        for address in WORKERS:
            (home := tmp_path / address).mkdir()
            shutil.copy(contest / "cluster.pem", home)
            network.add_host(address, hidden=contest)
            started = start(address, worker.replace(WORKERS[0], address).replace("nproc", "echo 1"), home, address)
            stack.callback(started.wait, 20)
            stack.callback(started.terminate)  # so that it ends its own children
        wait_for(lambda: all("Registered to" in logged(address) for address in WORKERS))

        director = start(HEAD, f"{play.strip()} --seed 7 --out far", contest, "run")
        log = contest / "far" / "arena.log"
        wait_for(lambda: log.exists() and all(re.search(f"{each}.*: played", log.read_text()) for each in WORKERS))
        network.cut.add(WORKERS[0])
        assert stored_pairs(contest / "far") < 1000
        assert director.wait(200) == 0, logged("run")
        assert WORKERS[0] in logged("run")
        assert "Traceback" not in logged("run")

        network.cut.clear()
        game = ("--game", nim(contest).name, "random", "mybot.c", "--matches", "20", "--seed", "7")
        address = re.search(r"--cluster \S+", play)[0]
        assert start(HEAD, f"arena run {' '.join(game)} {address} --out game", contest, "game").wait(100) == 0, logged(
            "game"
        )
        plain = start(HEAD, f"arena run greedy random {address.replace('tls', 'tcp')}", contest, "plain")
        assert plain.wait(60) != 0

    arena(*play.replace(address, "").split()[1:], "--seed", 7, "--out", "near", cwd=contest)
    assert exported(contest / "far") == exported(contest / "near")
    arena("run", *game, "--out", "near-game", cwd=contest)
    assert exported(contest / "game") == exported(contest / "near-game")
