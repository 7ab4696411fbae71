"""A server that is killed, closed or short of something."""

import csv
import io
import json
import os
import random
import re
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPException
from types import SimpleNamespace

import pytest
from commands import arena, living, wait_for
from serving import QUICK, Server, bot
from small_games import BRISCOLA

from arena.results import Results


@pytest.fixture
def start(tmp_path):
    servers = []
    yield lambda *arguments: servers.append(Server(tmp_path, *arguments)) or servers[-1]
    for server in servers:
        if server.process.poll() is None:
            server.stop()


@pytest.mark.parametrize("kills", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_what_was_acknowledged_or_shown_survives_kill_9(start, kills):
    server = start(f"{QUICK}quota: {{uploads: 1000}}\n")
    ann, acknowledged, chance = server.newcomer("Ann"), {}, random.Random(1)
    wait_for(lambda: server.standings()["greedy"]["matches"])
    replay = ann.ask("/replays/1a.js").content

    def upload_until_killed():
        with suppress(OSError, HTTPException):
            while True:
                content = f"upload {len(acknowledged)}".encode()
                acknowledged[ann.upload(content, "notes.txt").json["id"]] = content

    for _ in range(kills):
        good = ann.upload(bot()).json["id"]
        uploading, before = threading.Thread(target=upload_until_killed), len(acknowledged)
        uploading.start()
        wait_for(lambda before=before: len(acknowledged) > before)
        time.sleep(chance.random() / 20)
        server.stop(kill=True)
        uploading.join()
        server.start()
    assert ann.checked(good)["status"] == "playing"
    assert {number: ann.ask(f"/api/submissions/{number}/source").content for number in acknowledged} == acknowledged
    wait_for(lambda: server.standings().get("Ann", {}).get("status") == "rated")
    assert ann.ask("/replays/1a.js").content == replay

    (matches,) = [
        each for each in server.processes() if each.ppid() == server.process.pid and "matches" in each.cmdline()[-1]
    ]
    matches.kill()
    wait_for(lambda: ann.ask("/healthz").status == 503)
    waiting = ann.upload(bot("'while it was down'")).json["id"]
    wait_for(lambda: ann.ask("/healthz").status == 200)
    assert ann.checked(waiting)["status"] == "playing"
    assert "signal 9" in (server.out / "arena.log").read_text()


@pytest.mark.slow
def test_an_anonymous_contest_in_another_game_goes_to_its_final(start):
    contest = f"game: {BRISCOLA}\nmatches: 4\nprecision: 1000\njobs: 1\nanonymous: true\nfinal: {{matches: 4}}\n"
    server = start(f"{contest}tables: {{idle_time: 2s}}\n")
    names = ["Annabella", "Bartolomeo"]
    ann, bart = map(server.newcomer, names)
    uploads = [each.enter(bot(repr(name)), f"{name}.py") for each, name in zip((ann, bart), names, strict=True)]
    wait_for(lambda: [row["status"] for row in server.standings().values()] == ["rated"] * 3)
    aliases = [re.search(r"In public you are <b>(.*?)</b>", each.ask("/me").text)[1] for each in (ann, bart)]
    assert set(server.standings()) == {*aliases, "random"}

    assert ann.submit("/challenges", rival=names[1], matches=2).status == 400
    page = ann.submit("/challenges", rival=aliases[1], matches=2).headers["Location"]
    results = wait_for(lambda: re.findall(r"#match=\w+\">(\w+) · (\w+)", ann.ask(page).text))
    for match, result in results:
        replay = json.loads(ann.ask(f"/replays/{match}.js").text[11:-3])
        own = replay["sides"][[seat["name"] for seat in replay["seats"]].index(aliases[0])]
        assert result == {own: "won", 1 - own: "lost", None: "drawn"}[replay["winner"]]

    wait_for(server.is_idle)
    before = set(server.processes())
    ann.submit("/play", opponent=aliases[1])
    position = wait_for(lambda: (found := ann.ask("/table/position").json).get("legal") and found)
    at_table = set(server.processes()) - before
    assert ann.submit("/table/choice", step=position["step"], choice=99).status == 409
    assert [ann.submit("/table/choice", step=position["step"], choice=0).status for _ in range(2)] == [200, 409]
    wait_for(lambda: ann.ask("/table/position").json["ending"])
    assert at_table
    wait_for(lambda: not living(at_table))

    server.organiser.submit("/organise/close")
    assert ann.upload(bot()).status == 403
    wait_for(lambda: "has been played" in ann.ask("/").text)
    wait_for(lambda: (ann.ask("/final/standings.json").json or {}).get("played") == 4)
    assert [server.organiser.submit(f"/organise/{path}").status for path in ("reopen", "people/2/withdraw")] == [
        409
    ] * 2
    places = csv.DictReader(io.StringIO(server.organiser.ask("/organise/final.csv").content.decode("utf-8-sig")))
    assert {row["name"]: row["bot"] for row in places} == dict(zip(names, aliases, strict=True))
    with Results(server.out) as ladder, Results(server.out / "final") as final:
        assert ladder.database.settings.seed != final.database.settings.seed
        assert set(final.standings().version) == {upload["version"] for upload in uploads}
    assert {row["bot"] for row in ann.ask("/final/standings.json").json["bots"]} == set(aliases)

    with closing(sqlite3.connect(server.out / "cache.db")) as cache:
        paths = [f"/{path}" for (path,) in cache.execute("SELECT path FROM pages")]
    for part in ("", "/final"):
        paths += [f"{part}/replays/{id}.js" for id in re.findall(r"#match=(\w+)", ann.ask(f"{part}/replays.html").text)]
    shown = [server.visitor().ask(path) for path in paths]
    assert {answer.status for answer in shown} == {200}
    text = "".join([*paths, *(answer.text for answer in shown), bart.ask("/me").text.replace(names[1], "")])
    text += json.dumps(position).replace(names[0], "")
    assert not [secret for secret in (*names, uploads[0]["version"]) if secret.lower() in text.lower()]

    server.stop()
    (server.folder / "forgetful.yaml").write_text(contest.replace("anonymous: true\n", ""))
    for flags in (["--game", BRISCOLA], ["forgetful.yaml"]):
        assert arena("serve", *flags, "--out", server.out, "--port", 0, cwd=server.folder, ok=False).returncode == 2


@pytest.mark.slow
def test_a_mistyped_deadline_can_be_corrected(start):
    server = start(f"{QUICK}closes: 2020-01-01 00:00 UTC\n")
    ann = server.newcomer("Ann")
    assert ann.upload(bot()).status == 403
    wait_for(server.is_idle)
    server.stop()
    (server.folder / "contest.yaml").write_text(f"{QUICK}closes: 2120-01-01 00:00 UTC\n")
    server.start()
    assert ann.enter(bot())["status"] == "playing"


@pytest.mark.slow
def test_benched_bots_get_another_try_and_one_that_no_longer_starts_holds_up_the_final(start, tmp_path):
    later = bot("'the second'")
    (tmp_path / "own.py").write_bytes(bot("__import__('time').sleep(99)"))
    server = start(f"{QUICK.replace('greedy', 'greedy, own.py')}limits: {{move_time: 300ms}}\nfinal: {{matches: 2}}\n")
    wait_for(lambda: "/organise/retry-house" in server.needs())
    server.organiser.submit("/organise/retry-house")
    wait_for(lambda: (server.out / "arena.log").read_text().count("own is benched") == 2)

    ann = server.newcomer("Ann")
    first, second = (ann.enter(content)["id"] for content in (bot(), later))
    server.stop()
    next(path for path in server.out.glob("uploads/*/bot.py") if path.read_bytes() == later).unlink()
    server.start()
    wait_for(lambda: ann.checked(second)["status"] == "unavailable")
    server.organiser.submit("/organise/close")
    time.sleep(5)
    assert not (server.out / "final").exists()
    server.organiser.submit(f"/organise/submissions/{second}/reject")
    wait_for(lambda: "<bdi>Ann</bdi></b> won" in ann.ask("/").text)
    assert {row["name"]: row["version"] for row in server.table("final.csv")}["Ann"] == ann.checked(first)["version"]

    server.organiser.submit("/organise/set-aside")
    wait_for(lambda: (server.out / "final-set-aside-1").exists() and "</b> won" not in ann.ask("/").text)
    server.organiser.submit("/organise/resume")
    wait_for(lambda: "<bdi>Ann</bdi></b> won" in ann.ask("/").text)
    with Results(server.out / "final") as new, Results(server.out / "final-set-aside-1") as old:
        assert new.database.settings.seed != old.database.settings.seed


def test_without_the_sandbox_it_does_not_start(command, monkeypatch, tmp_path):
    monkeypatch.setattr("arena.server.serve.self_test", lambda: SimpleNamespace(problem="no Landlock"))
    assert "sandbox" in command("serve", "--port", 0, status=1).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_full_disk_is_a_refusal_and_the_ladder_goes_on_once_there_is_room(tmp_path):
    if os.geteuid():
        pytest.skip("only root can mount a small disk")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", tmp_path], check=True)
    try:
        server = Server(tmp_path)
        ann = server.newcomer("Ann")
        with (tmp_path / "filler").open("wb", buffering=0) as filler, suppress(OSError):
            while filler.write(bytes(1 << 16)):
                pass
        refused = ann.upload(bot())
        assert (refused.status, "disk" in refused.json["error"], ann.ask("/healthz").status) == (507, True, 503)
        assert ann.ask("/").status == 200
        (tmp_path / "filler").unlink()
        assert ann.enter(bot())["status"] == "playing"
        wait_for(lambda: server.standings().get("Ann", {}).get("status") == "rated")
        server.stop()
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
