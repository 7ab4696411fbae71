import json
from collections import Counter

import pytest
from stored import store

from arena.results import Results
from arena.scopa import Rules


@pytest.mark.parametrize("size", [5, 12])
def test_a_bots_record_with_each_partner_follows_from_the_matches(arena, tmp_path, size):
    names = "abcdefghijkl"[:size]
    lineups = [(2 * names)[start : start + 4] for start in range(size)] + ["acbd"]
    skills = dict.fromkeys(names, 0.5)
    store(tmp_path, skills, pairs=2, lineups=lineups, partners="mixed", faults={"a": 0.4}, rules=Rules(target=1))
    played, won = Counter(), Counter()
    for match in map(json.loads, arena("export", tmp_path).splitlines()):
        for seat, bot in enumerate(match["seats"]):
            played[bot, match["seats"][seat - 2]] += 1
            won[bot, match["seats"][seat - 2]] += match["winner"] == seat % 2
    with Results(tmp_path) as results:
        table = results.partners().set_index(["bot", "partner"])
        assert table.matches.groupby("bot").sum().to_dict() == dict(results.standings()[["bot", "matches"]].values)
        rates = results.head_to_head().set_index(["bot", "opponent"]).win_rate
        assert results.standings().faults.sum() > 0
    assert all(rate + rates[opponent, bot] == pytest.approx(1) for (bot, opponent), rate in rates.items())
    assert ((table.low <= table.win_rate) & (table.win_rate <= table.high) & (table.high - table.low > 0.2)).all()
    assert (table.matches.to_dict(), table.wins.to_dict()) == (played, won)
    assert len(json.loads(arena("stats", tmp_path, "--format", "json"))["partners"]) == len(played)
    assert "Partners" in arena("stats", tmp_path)
    listed = [line.split()[:3] for line in arena("stats", tmp_path, "--table", "partners").splitlines()]
    assert all([*two, f"{won[two]}/{played[two]}"] in listed for two in played)


def test_a_bot_that_partners_itself_has_no_such_table(arena, league):
    assert json.loads(arena("stats", league, "--table", "partners", "--format", "json"))["partners"] == []
    assert "Partners" not in arena("stats", league)
