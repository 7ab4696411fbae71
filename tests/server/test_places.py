"""Who has won a final, and how a contest's pages name it and its bots."""

import re

import pytest
from stored import store

from arena.report.web.site import write_report
from arena.results import Results
from arena.server.places import places_of, winners_of
from arena.store.records import Meeting


def placed(folder):
    with Results(folder) as final:
        places = places_of(final)
    return [(each.place, each.row.bot, each.points) for each in places], [each.row.bot for each in winners_of(places)]


def test_the_house_has_a_place_but_does_not_win_and_a_benched_bot_is_last(tmp_path):
    skills = {"own": 1.0, "ann": 0.0, "broken": 1.0}
    store(tmp_path, skills, pairs=10, house=("own",), benched={"broken": "it could not be played"})
    assert placed(tmp_path) == ([(1, "own", None), (2, "ann", None), (3, "broken", None)], ["ann"])
    with Results(tmp_path) as results:
        page = write_report(results, tmp_path / "site", 0).front_page.read_text()
    assert re.search(r'class="lead">\s*<b><bdi>(\w+)', page)[1] == "ann"
    assert re.findall(r'(\w+)</bdi></a> <small class="house"', page) == ["own"]


def test_the_only_finalist_that_can_play_wins(tmp_path):
    store(tmp_path, {"ann": 0.0, "bob": 1.0}, pairs=1, benched={"bob": "it could not be played"})
    assert placed(tmp_path)[1] == ["ann"]


def test_a_swiss_goes_by_points_and_then_by_rating(tmp_path):
    def meetings(ids):
        results = [(1, 0, "weak", "strong"), (1, 1, "fair", "zest"), (2, 0, "weak", "fair"), (2, 1, "zest", "strong")]
        return [Meeting(*at, ids[won], ids[lost], 2, 0, ids[won], "wins") for *at, won, lost in results]

    skills = {"weak": 0.0, "fair": 0.0, "zest": 1.0, "strong": 1.0}
    store(tmp_path, skills, pairs=6, format="swiss", rounds=2, meetings=meetings)
    assert placed(tmp_path) == ([(1, "weak", 2), (2, "zest", 1), (3, "fair", 1), (4, "strong", 0)], ["weak"])


@pytest.mark.parametrize("form", ["ladder", "round-robin"])
def test_an_entrants_name_cannot_rename_an_anonymous_contest(tmp_path, form):
    store(tmp_path, {"own": 1.0, "Spring": 0.0}, pairs=1, name="Spring cup", format=form, house=("own",))
    with Results(tmp_path, anonymous=True) as results:
        assert results.name == "Spring cup"
