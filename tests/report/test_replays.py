from collections import Counter
from itertools import combinations

import pytest
from stored import store

from arena.report.web.replays import replay_fields, replay_script
from arena.report.web.selection import Listing, list_matches, select
from arena.results.privacy import Privacy
from arena.scopa import PRESETS, Rules
from arena.store.reader import Database


@pytest.mark.parametrize("rules", [*PRESETS.values(), Rules(ace_takes_itself=True)])
def test_a_replay_agrees_with_the_stored_points_and_loses_no_card(tmp_path, rules):
    store(tmp_path, {"a": 0.8, "b": 0.4}, pairs=2, rules=rules)
    with Database.open(tmp_path) as database:
        for match in database.matches():
            replay = replay_fields(match, database.game, b"", {"a": "", "b": ""}, (), Privacy(database, ()))
            assert tuple(replay["deals"][-1]["after"]) == match.score
            assert replay["mirror"] is None
            for deal in replay["deals"]:
                plays, piles = deal["plays"], [set(), set()]
                for play in filter(lambda play: "take" in play, plays):
                    piles[play["seat"] % 2] |= {play["card"], *play["take"].split()}
                if deal["leftovers_to"] is not None:
                    piles[deal["leftovers_to"]] |= set(plays[-1]["table"].split())
                assert len(piles[0] | piles[1]) == 40
                for team, points in enumerate(deal["points"]):
                    assert sum("scopa" in play for play in plays if play["seat"] % 2 == team) == points["scope"]
                    scope, cards, _, settebello, _, napula = plays[-1]["tally"][team]
                    assert (scope, settebello, napula) == (points["scope"], points["settebello"], points["napula"])
                    assert cards == len(piles[team])


def test_a_replay_is_ascii():
    assert replay_script({"name": "ò\u2028"}) == b'showReplay({"name":"\\u00f2\\u2028"});\n'


def listing(number, first, second, *, lead=10, round_number=1, fault=None):
    reason, faults = ("forfeit", (fault,)) if fault else ("", ())
    return Listing(f"{number}a", round_number, ((first,), (second,)), (1, 2), (31, 31 - lead), reason, faults)


@pytest.mark.parametrize("limit", [0, 1, 60, 600, 3539, 3540, 9999])
def test_the_selection_fills_its_limit_and_shares_it_among_all_the_bots(limit):
    bots = [f"bot{number}" for number in range(60)]
    matches = [listing(number, *pair) for number, pair in enumerate(2 * list(combinations(bots, 2)))]
    chosen = select(matches, [*bots, "unplayed"], limit, knockout=False)
    assert len({match.id for match in chosen}) == len(chosen) == min(limit, len(matches))
    appearances = Counter(bot for match in chosen for bot in match.bots)
    assert min(appearances[bot] for bot in bots) >= len(chosen) // 60 - 1


def test_faults_and_telling_matches_come_first():
    matches = [listing(number, "a", "b") for number in range(50)]
    matches += [listing(50, "a", "b", lead=1), listing(51, "a", "b", lead=30)]
    matches += [listing(number, "a", "b", fault=("b", kind)) for number, kind in enumerate(["crash", "limit"] * 3, 52)]
    assert [match.id for match in select(matches, "ab", 4, knockout=False)] == ["50a", "51a", "52a", "53a"]


def test_a_knockout_keeps_its_final():
    matches = [listing(number, *"ab") for number in range(9)] + [listing(9, *"ac", round_number=2)]
    assert [match.id for match in select(matches, "bac", 2, knockout=True)] == ["8a", "9a"]


def test_matches_of_replaced_versions_are_not_listed(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=1)
    store(tmp_path, {"a": 1, "b": 0}, pairs=1, versions={"a": "second"})
    with Database.open(tmp_path) as database:
        assert [match.id for match in list_matches(database)] == ["2a", "2b"]
