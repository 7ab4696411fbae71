import logging
import sqlite3
from collections import Counter
from pathlib import Path

import pytest
from commands import standings
from msgspec.structs import replace
from tables import PLAIN_BOT, TRIVIAL_BOT, misbehaving, scopa, unlabelled
from tools import need, slow

from arena.entrants.roster import without_strays
from arena.entrants.sources import find_bot, find_bots
from arena.errors import HostError, InputError
from arena.referee.limits import Limits
from arena.results import Results
from arena.store.reader import Database
from arena.store.writer import Writer
from tournaments import exported, field, named, run, stored_pairs

HOUSE = [find_bot("random"), find_bot("greedy")]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    run(folder := tmp_path_factory.mktemp("played"), field(2))
    return folder


def table(folder):
    with Results(folder) as results:
        return results.standings().set_index("bot")


@pytest.mark.slow
def test_jobs_and_the_order_of_listing_change_no_match(tmp_path):
    bots = [*HOUSE, *field(2)]
    alone = run(tmp_path / "one", bots, matches=6, jobs=1)
    assert run(tmp_path / "eight", bots[::-1], matches=6, jobs=8) == alone
    assert len({match["match"] for match in alone}) == 36
    assert run(tmp_path / "other", bots, matches=6, seed="8") != alone


def test_pairs_are_mirrored_and_no_two_share_a_deal(tmp_path):
    matches = run(tmp_path, field(4), matches=6)
    for first, second in zip(matches[::2], matches[1::2], strict=True):
        assert (first["pair"], first["deals"][0]["hands"]) == (second["pair"], second["deals"][0]["hands"])
        assert first["seats"] == second["seats"][::-1]
    assert len({str(match["deals"][0]["hands"]) for match in matches}) == 18


def test_a_drawn_seed_is_long_secret_and_kept_for_resuming(tmp_path, caplog):
    first = run(tmp_path / "a", field(2), seed=None)
    assert run(tmp_path / "a", field(2), seed=None) == first != run(tmp_path / "b", field(2), seed=None)
    with Database.open(tmp_path / "a") as database:
        seed = database.settings.seed
    assert len(seed) == 32
    assert seed not in str(first) + (tmp_path / "a" / "arena.log").read_text()
    assert "guess" not in caplog.text
    run(tmp_path / "house", HOUSE)
    assert "guess" not in caplog.text
    run(tmp_path / "outside", field(2))
    assert "could guess this short seed" in caplog.text


def test_more_matches_and_late_entries_play_only_what_is_missing(tmp_path):
    two = run(tmp_path / "living", field(3))
    four = run(tmp_path / "living", field(3), matches=4)
    assert four[:6] == two
    assert four == run(tmp_path / "straight", field(3), matches=4)
    late = run(tmp_path / "living", field(4), matches=4)
    assert late[:12] == four
    assert Counter("bot03" in match["seats"] for match in late[12:]) == {True: 12}


def test_a_changed_bot_is_a_new_version_and_a_removed_one_loses_nothing(tmp_path):
    def rated(matches, of_mine):
        counted = {match["match"] for match in of_mine}
        return [match | {"rated": "mine" not in match["seats"] or match["match"] in counted} for match in matches]

    script = tmp_path / "mine.py"
    script.write_bytes(PLAIN_BOT.read_bytes())
    bots = [find_bot(str(script)), *field(2)]
    before = run(tmp_path / "out", bots)
    script.write_bytes(PLAIN_BOT.read_bytes() + b"# version 2\n")
    after = run(tmp_path / "out", bots)
    assert (after[:6], len(after)) == (rated(before, []), 10)
    assert len({str(match["deals"][0]["hands"]) for match in after}) == 5
    assert table(tmp_path / "out").matches.to_dict() == {"mine": 4, "bot00": 4, "bot01": 4}
    assert run(tmp_path / "out", bots[1:]) == rated(after, [])
    assert table(tmp_path / "out").matches.to_dict() == {"bot00": 2, "bot01": 2}
    script.write_bytes(PLAIN_BOT.read_bytes())
    assert run(tmp_path / "out", bots) == rated(after, before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": "8"}, "the seed is another"),
        ({"game": scopa("scopone")}, "rules is scopa-dassi, not scopone"),
        ({"game": scopa(target=5)}, "rules.target is 1, not 5"),
        ({"limits": Limits(move_time=0.5)}, "limits.move_time is 1 s, not 500 ms"),
        ({"format": "swiss"}, "format is round-robin, not swiss"),
        ({"trust_bots": True}, "protection is 'sandbox', not 'none'"),
    ],
)
def test_other_settings_are_refused_by_name_and_overwrite_nothing(played, change, message):
    before = {path: path.read_bytes() for path in played.iterdir()}
    with pytest.raises(InputError, match=message):
        run(played, field(3), **change)
    assert {path: path.read_bytes() for path in played.iterdir()} == before


@pytest.mark.parametrize(
    ("bot", "limits", "reason"),
    [
        (["fails_to_import"], Limits(), "failed to start in 3 matches in a row: .*ModuleNotFoundError"),
        pytest.param(["sleeps", 60], Limits(move_time=0.05), "timed out in 3 matches in a row", marks=pytest.mark.slow),
    ],
)
def test_a_broken_bot_is_benched_at_the_same_place_whatever_the_jobs(tmp_path, bot, limits, reason):
    bots = [replace(misbehaving(*bot), name="broken"), *field(3)]
    alone, together = (run(tmp_path / str(jobs), bots, matches=10, jobs=jobs, limits=limits) for jobs in (1, 6))
    assert [match["match"] for match in alone] == [match["match"] for match in together]
    assert sum("broken" in match["seats"] for match in alone) == 4
    standings = table(tmp_path / "6")
    assert standings.status["broken"] == "benched"
    assert standings.reason.str.contains(reason)["broken"]
    assert standings.matches.drop("broken").tolist() == [20, 20, 20]
    assert run(tmp_path / "6", bots, matches=10, limits=limits) == together
    assert sum("broken" in match["seats"] for match in run(tmp_path / "6", [*bots, named("late")], limits=limits)) == 4


def test_crashes_forfeit_without_benching_and_print_how_to_reproduce_them(tmp_path, caplog):
    matches = run(tmp_path, [misbehaving("raises"), named("sound")], matches=6)
    assert [match["fault"]["kind"] for match in matches] == ["crash"] * 6
    assert table(tmp_path).status["raises"] == "rated"
    assert f"arena rerun {tmp_path} " in caplog.text
    assert "RuntimeError: no idea" in (tmp_path / "logs" / "raises.log").read_text()


def test_what_a_pattern_catches_does_not_stop_the_tournament(tmp_path):
    need("cc")
    entries = tmp_path / "entries"
    (entries / "empty").mkdir(parents=True)
    (entries / "damaged.zip").write_bytes(b"PK\x03\x04")
    for name in ("rita.rar", "ugo.py.txt", "README.md", "LICENSE"):
        (entries / name).write_text("text")
    (entries / "typo.c").write_text("int main( {")
    run(tmp_path / "out", [*field(2), *without_strays(find_bots("entries/*", tmp_path))], matches=6)
    reasons = table(tmp_path / "out").reason
    assert len(reasons) == 7
    assert all("is not a bot" in reasons[name] for name in ("empty", "rita.rar", "ugo.py.txt"))
    assert "cannot be unpacked" in reasons["damaged"]
    assert "typo.c:1" in reasons["typo"]


def test_a_bots_folder_brings_no_results_or_rivals_into_its_snapshot(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import os, sys\nprint(sorted(os.listdir()), file=sys.stderr)\n" + PLAIN_BOT.read_text()
    )
    (tmp_path / "rival.py").write_bytes(PLAIN_BOT.read_bytes())
    (tmp_path / "contest.yaml").write_text("seed: 7")
    run(tmp_path / "old", field(2))
    run(
        tmp_path / "out",
        [named("mine", tmp_path), find_bot(str(tmp_path / "rival.py"))],
        file=tmp_path / "contest.yaml",
    )
    assert set(unlabelled((tmp_path / "out" / "logs" / "mine.log").read_text()).splitlines()) == {"['bot.py']"}


def test_the_workers_logs_are_gathered_in_one_file(tmp_path):
    run(tmp_path, field(3), jobs=3)
    lines = (tmp_path / "arena.log").read_text().splitlines()
    assert len({line.split()[2] for line in lines if "played" in line}) == 3
    assert not any(isinstance(each, logging.FileHandler) for each in logging.getLogger("arena").handlers)


@pytest.mark.parametrize("matches", [200, *slow(600)])
def test_a_full_disk_is_the_hosts_failure_and_stores_no_half_pair(tmp_path, monkeypatch, matches):
    clean = run(tmp_path / "clean", field(2), matches=matches)
    add = Writer.add

    def add_to_a_small_disk(writer, *args):
        writer._connection.execute("PRAGMA max_page_count = 1")  # SQLite keeps the pages it has, and gets no more
        add(writer, *args)

    with monkeypatch.context() as patch, pytest.raises(HostError, match="disk is full"):
        patch.setattr(Writer, "add", add_to_a_small_disk)
        run(tmp_path / "full", field(2), matches=matches)
    assert len(exported(tmp_path / "full")) == 2 * stored_pairs(tmp_path / "full") < matches
    assert run(tmp_path / "full", field(2), matches=matches) == clean


def test_a_foreign_database_is_left_alone(tmp_path):
    with sqlite3.connect(tmp_path / "results.db") as connection:
        connection.execute("CREATE TABLE marks (name)")
    connection.close()
    before = (tmp_path / "results.db").read_bytes()
    with pytest.raises(InputError, match="not a Scopa Arena results database"):
        run(tmp_path, field(2))
    assert (tmp_path / "results.db").read_bytes() == before


def test_a_stray_file_in_a_pattern_that_the_shell_turned_into_names_is_left_out(command):
    Path("entries").mkdir()
    for name in ("a.c", "b.c"):
        Path("entries", name).write_bytes(TRIVIAL_BOT.read_bytes())
    Path("entries/data.csv").write_text("1,2")
    done = command(
        "run", *sorted(Path("entries").iterdir()), "--matches", 2, "--target", 1, "--jobs", 1, "--out", "out"
    )
    assert "data.csv" in done.stderr
    assert standings("out").keys() == {"a", "b"}
