"""Bots that cannot play are listed unrated, take nothing from the others, and can be given another try."""

import re

import pytest
from commands import arena
from scripts import script, write
from tables import TRIVIAL_BOT, scopa
from tools import slow

from arena.entrants.roster import without_strays
from arena.entrants.sources import find_bot, find_bots
from arena.errors import InputError
from arena.results import Results
from arena.results.rounds import rounds_of, swiss_scores
from arena.store.reader import Database
from tournaments import field, run


def table(folder):
    with Results(folder) as results:
        return {row.bot: row for row in results.ranking.standings}


def swiss_points(folder):
    with Database.open(folder) as database:
        return {score.name: score.points for score in swiss_scores(rounds_of(database, {}))}, database.meetings()


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("weights.npz", "PK", "is not a bot"),
        ("mine.py", "import nothing_such", "nothing_such"),
        ("mine.py", script("1 / 0"), "ZeroDivisionError"),
        ("mine.py", script("reply = {'card': 'x'}"), "a reply is one entry"),
        ("mine/bot.yaml", "run: pyhton bot.py", "did you mean `python`"),
    ],
    ids=["data", "import", "crash", "illegal", "typo"],
)
@pytest.mark.parametrize("others", [2, *slow(1)])
def test_an_entry_that_never_made_a_legal_play_is_not_rated(tmp_path, name, text, reason, others):
    write(tmp_path / "entries" / name, text)
    run(tmp_path / "out", [*field(others), *without_strays(find_bots("entries/*", tmp_path))])
    *sound, broken = table(tmp_path / "out").values()
    assert (broken.status, broken.elo, reason in broken.reason) == ("benched", None, True)
    assert [row.matches for row in sound] == [2 * (others - 1)] * others


@pytest.fixture
def mendable(tmp_path):
    """A bot that starts only once a file is there, which stands for something that the host lacks."""
    bot = write(tmp_path / "needy.py", f"import os\nos.stat({str(tmp_path / 'installed')!r})\n" + script())
    return find_bot(str(bot)), (tmp_path / "installed").touch


@pytest.mark.parametrize(
    "options",
    [{}, *(pytest.param(each, marks=pytest.mark.slow) for each in ({"partners": "mixed"}, {"format": "gauntlet"}))],
)
@pytest.mark.slow
def test_a_benched_bot_gets_another_try_with_a_clean_record(tmp_path, mendable, options):
    needy, mend = mendable
    bots, out = [*field(4), needy], tmp_path / "out"
    before = run(out, bots, matches=4, **options)
    again = run(out, bots, matches=4, retry_benched=True, **options)
    assert (len(again) > len(before), table(out)["needy"].status) == (True, "benched")
    mend()
    assert run(out, bots, matches=4, **options) == again
    after = run(out, bots, matches=4, retry_benched=True, **options)
    row = table(out)["needy"]
    assert (after[: len(again)], row.status, row.faults, row.matches) == (
        again,
        "rated",
        0,
        table(out)["bot01"].matches,
    )
    assert run(out, bots, matches=4, retry_benched=True, **options) == run(out, bots, matches=4, **options) == after
    arena("verify", out, cwd=out)


@pytest.mark.slow
def test_another_try_joins_a_swiss_from_the_next_round_and_a_knockout_never(tmp_path, mendable):
    needy, mend = mendable
    bots, out = [*field(3), needy], tmp_path / "out"
    before = run(out, bots, matches=4, format="swiss", rounds=2)
    _, drawn = swiss_points(out)
    run(tmp_path / "cup", bots, matches=4, format="knockout")
    mend()
    with pytest.raises(InputError, match="raise `rounds`"):
        run(out, bots, matches=4, format="swiss", rounds=2, retry_benched=True)
    with pytest.raises(InputError, match="knockout"):
        run(tmp_path / "cup", bots, matches=4, format="knockout", retry_benched=True)
    after = run(out, bots, matches=4, format="swiss", rounds=3, retry_benched=True)
    assert (after[: len(before)], swiss_points(out)[1][: len(drawn)]) == (before, drawn)
    assert (table(out)["needy"].matches, table(out)["needy"].faults) == (4, 0)
    assert run(out, bots, matches=4, format="swiss", rounds=3) == after


def test_a_bot_benched_in_a_swiss_gives_back_the_points_that_it_took(tmp_path):
    code = f"import os\nif os.path.exists({str(tmp_path / 'broken')!r}): exit(1)\n"
    star = write(tmp_path / "star.py", code + find_bot("expert").path.read_text().replace("from __future__", "#"))
    bots, options = [find_bot(str(star)), *field(5)], {"format": "swiss", "matches": 4, "game": scopa()}
    run(tmp_path / "out", bots, rounds=1, **options)
    before, first_round = swiss_points(tmp_path / "out")
    (tmp_path / "broken").touch()
    run(tmp_path / "out", bots, rounds=2, **options)
    after, meetings = swiss_points(tmp_path / "out")
    assert (before["star"], before["bot02"], meetings[:3]) == (1, 0, first_round)
    assert ("star" not in after, sum(after.values()), after["bot02"] >= 1) == (True, 6, True)


def test_a_run_counts_and_names_only_the_faults_that_stay_stored(command, tmp_path):
    write(tmp_path / "broken.py", "import nothing_such")
    bots = ["broken.py", TRIVIAL_BOT, "--name", "Our cup"]
    done = command("run", *bots, "--matches", 40, "--target", 1, "--jobs", 4)
    listed = [line.split()[0] for line in command("matches", "results/Our-cup", "--faults").stdout.splitlines()]
    assert int(re.search(r"(\d+) faults", done.stderr)[1]) == len(listed)
    assert re.search(r"arena rerun \S+ (\w+)", done.stderr)[1] == listed[0]
    assert done.stdout.startswith("Our cup")
