import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from stored import store

from arena.api import run
from arena.env import TrainingData, action_of, encode, training_data
from arena.errors import InputError
from arena.scopa import ALL_PRESETS, CardSet, GameState, Play
from tournaments import exported

ROOT = Path(__file__).parents[2]


def joined(chunks):
    return TrainingData(*map(np.concatenate, zip(*chunks, strict=True)))


def expected_rows(folder, rules, bots, episode):
    """From the public export, through the referee's rules and a bot's view."""
    for match in exported(folder):
        score = (0, 0)
        for deal in match["deals"]:
            if not deal["points"] or (episode == "match" and match["fault"]):
                break
            hands, *redeals = ([CardSet(hand) for hand in each] for each in (deal["hands"], *deal.get("redeals", ())))
            state = GameState(rules, deal["dealer"], hands, CardSet(deal["table"]), score, redeals=redeals)
            totals = [sum(points.values()) for points in deal["points"]]
            for played in deal["plays"]:
                view, play, bot = state.view(), Play.of(played["card"], played["take"]), match["seats"][state.seat]
                won = 1 if match["winner"] == view.team else -1
                outcome = won if episode == "match" else totals[view.team] - totals[1 - view.team]
                if bot in bots:
                    yield *encode(view), action_of(view, play), outcome, view.seat, bot, match["match"]
                state.play(play)
            score = (score[0] + totals[0], score[1] + totals[1])


@pytest.mark.parametrize(("preset", "episode"), [("scopa-dassi", "deal"), ("scopa", "match")])
def test_each_row_is_what_its_bot_saw_did_and_earned(tmp_path, preset, episode):
    rules = ALL_PRESETS[preset]._replace(target=8)
    store(tmp_path, {"strong": 1, "fair": 0.5, "weak": 0}, pairs=2, faults={"weak": 0.8}, rules=rules)
    assert any(match["fault"] for match in exported(tmp_path))
    chunks = list(training_data(tmp_path, ["strong", "weak"], episode=episode, rows=50))
    assert {len(chunk.action) for chunk in chunks[:-1]} == {50}
    expected = zip(*expected_rows(tmp_path, rules, {"strong", "weak"}, episode), strict=True)
    for column, wanted in zip(joined(chunks), expected, strict=True):
        np.testing.assert_array_equal(column, wanted)


def test_an_openings_random_plays_are_left_out(tmp_path):
    with run(["greedy", "random"], matches=2, opening=5, out=tmp_path, jobs=1, progress=False, chart=False) as results:
        assert len(joined(training_data(results)).action) == len(results.plays()) - 2 * 5


def test_bad_input_is_refused_at_the_call(tmp_path):
    store(tmp_path / "scopa", {"strong": 1, "weak": 0}, pairs=1)
    game = ROOT / "examples" / "briscola" / "briscola.py"
    run(["random"] * 2, game=game, matches=2, out=tmp_path / "briscola", jobs=1, progress=False, chart=False).close()
    for folder, bots, named in ("scopa", "strung", "strong"), ("briscola", None, "Scopa"), ("none", None, "no results"):
        with pytest.raises(InputError, match=named):
            training_data(tmp_path / folder, bots)
    for option in {"rows": 0}, {"episode": "hand"}:
        with pytest.raises(ValueError, match=next(iter(option))):
            training_data(tmp_path / "scopa", **option)


def test_rows_stream_and_a_damaged_match_is_named_when_it_is_reached(tmp_path):
    store(tmp_path, {"strong": 1, "weak": 0}, pairs=1)
    with closing(sqlite3.connect(tmp_path / "results.db")) as database, database:
        row, packed = database.execute("SELECT id, plays FROM matches ORDER BY id DESC").fetchone()
        database.execute("UPDATE matches SET plays = ? WHERE id = ?", (packed[:34] + b"\xff" + packed[35:], row))
    chunks = training_data(tmp_path, rows=40)
    assert set(next(chunks).match) == {"1a"}
    with pytest.raises(InputError, match="match 1b"):
        list(chunks)
