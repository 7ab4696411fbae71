import json
import re
import sqlite3
from contextlib import closing
from html import unescape

import numpy as np
import pytest
from click.testing import CliRunner
from stored import SEED, SOURCES, store

from arena.adapters.scopa.words import describe_rules
from arena.cli.main import main
from arena.ratings.elo import rate
from arena.ratings.matchups import Outcomes
from arena.report.chart_data import percent
from arena.report.stats import TWO_OPPONENTS
from arena.report.web.profiles import FAULTS_SHOWN, page_path
from arena.report.web.site import Site
from arena.results import Results
from arena.results.privacy import Privacy
from arena.scopa import PRESETS, Rules
from arena.store.records import Meeting
from arena.store.writer import open_writer


def report(folder, *flags, status=0):
    done = CliRunner().invoke(main, ["report", str(folder), *map(str, flags)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.stderr


def everything(site):
    return "".join(path.read_text() for path in site.rglob("*") if path.is_file())


def words(page):
    return " ".join(unescape(re.sub("<[^>]*>", " ", page.read_text())).split())


def change(folder, statement):
    with closing(sqlite3.connect(folder / "results.db")) as connection, connection:
        connection.execute(statement)


def test_every_link_stays_in_the_site_and_leads_somewhere(contest):
    links = [
        (page, unescape(target))
        for page in contest.site.rglob("*.html")
        for target in re.findall(r'<(?:a|link|script|img)\b[^>]* (?:href|src)="([^"]*)"', page.read_text())
    ]
    assert len(links) > 500
    for page, target in links:
        path, _, fragment = target.partition("#")
        assert (page.parent / (path or page.name)).resolve().relative_to(contest.site)
        assert (page.parent / (path or page.name)).is_file(), (page, target)
        if replay := re.match(r"match=(\w+)", fragment):
            assert (contest.site / "replays" / f"{replay[1]}.js").is_file()


SECRETS = {"seed": SEED, "paths": SOURCES, "logs": "line 3"}


def test_the_seed_paths_and_logs_stay_out(contest):
    published = everything(contest.site)
    assert "…/broken.py" in published
    assert [secret for secret in (*SECRETS.values(), str(contest.folder)) if secret in published] == []


@pytest.mark.parametrize("asked", SECRETS)
def test_each_secret_is_published_only_by_its_own_flag(tmp_path, asked):
    store(tmp_path, {"a": 1, "b": 0}, pairs=1, faults={"b": 1}, benched={"b": "it failed"})
    change(tmp_path, f"UPDATE faults SET message = 'cannot open {SOURCES}/weights.bin'")
    report(tmp_path, "--include", asked)
    published = everything(tmp_path / "report")
    assert [name for name, secret in SECRETS.items() if secret in published] == [asked]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/srv/Niccolò di Rossi/my bot.py", line 3', 'File "…/my bot.py", line 3'),
        ("No such file or directory: '/srv/a b c/x.txt'", "No such file or directory: '…/x.txt'"),
        ("cannot open '/srv/d'amico/x.txt'", "cannot open '…/x.txt'"),
        ("at main (file:///tmp/arena-1/bot.js:3:7)", "at main (…/bot.js:3:7)"),
        ("/tmp/Ada Byron/bot.c:3: error", "…/bot.c:3: error"),
        ("PATH=/opt/a/bin:~/tools/bin", "PATH=…/bin"),
        (f"{SOURCES}/sub/x.py failed", "…/x.py failed"),
        (f"nothing in {SOURCES}", "nothing in …/"),
        ("3/4 and/or 7/8 of it, a / b, </b>\x1b", "3/4 and/or 7/8 of it, a / b, </b>\\x1b"),
    ],
)
def test_only_the_last_part_of_a_path_is_published(contest, text, shown):
    assert Privacy(contest.results.database, ()).clean(text) == shown


def test_names_that_differ_in_case_accent_or_punctuation_get_their_own_pages():
    names = [
        "bot",
        "Bot",
        "BOT",
        "bòt",
        "bo\u0300t",
        "bot!",
        "bot?",
        "中",
        "文",
        "..",
        "../index",
        "x" * 300,
        "x" * 301,
    ]
    names.append(page_path("Bot").removeprefix("bots/").removesuffix(".html"))
    paths = [page_path(name) for name in names]
    assert paths[0] == "bots/bot.html"
    assert len(set(paths)) == len(names)
    assert all(re.fullmatch(r"bots/[a-z0-9-]{1,60}\.html", path) for path in paths)


def test_faults_are_explained_and_capped(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=10, faults={"b": 1})
    change(tmp_path, "UPDATE faults SET kind = 'protocol', message = 'said <b>' || match")
    report(tmp_path, "--replays", 2)
    page = words(tmp_path / "report/bots/b.html")
    assert "Unreadable answers: 20" in page
    assert "belongs on stderr" in page
    assert page.count("said <b>") == FAULTS_SHOWN
    assert f"And {20 - FAULTS_SHOWN} more" in page
    assert "Faults" not in words(tmp_path / "report/bots/a.html")
    assert re.search(r"a is the strongest, at least \d+ Elo ahead of b", words(tmp_path / "report/index.html"))
    assert "2 of the 20 matches" in words(tmp_path / "report/replays.html")


def test_a_new_report_follows_the_field_while_its_run_goes_on(tmp_path):
    store(tmp_path, {"a": 1, "b": 0.5, "gone": 0}, pairs=1)
    report(tmp_path)
    store(tmp_path, {"a": 1, "b": 0.5}, pairs=1, versions={"b": "second"})
    with open_writer(tmp_path):
        assert "2 of 2 matches" in report(tmp_path, "--anchor", "b=1000")
    site = tmp_path / "report"
    assert sorted(path.name for path in site.glob("*/*") if path.parent.name in ("bots", "replays")) == [
        *("4a.js", "4b.js", "a.html", "b.html")
    ]
    assert "b is fixed at 1000" in words(site / "index.html")


def test_an_empty_tournament_has_a_site(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=0, format="knockout")
    report(tmp_path)
    assert "No bot is ranked yet" in words(tmp_path / "report/index.html")
    assert "No match has been played yet" in words(tmp_path / "report/replays.html")
    assert "None of its matches counts yet" in words(tmp_path / "report/bots/a.html")


def test_a_damaged_match_is_refused_and_nothing_is_written(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=1, benched={"b": "it failed"})
    change(tmp_path, "UPDATE matches SET plays = x'04'")
    assert "is damaged" in report(tmp_path, status=2)
    assert not (tmp_path / "report").exists()


def test_a_bracket_reaches_the_final_before_it_is_played(tmp_path):
    def meetings(ids):
        return [
            Meeting(1, 0, ids["a"], None, 0, 0, ids["a"], "bye"),
            Meeting(1, 1, ids["b"], ids["c"], 1, 1, ids["c"], "points"),
        ]

    store(tmp_path, dict.fromkeys("abc", 0.5), pairs=1, lineups=["bc"], meetings=meetings, format="knockout")
    report(tmp_path)
    bracket = "Semi-finals a (winner) bye b 1 c (winner) 1 won on points watch Final to be played"
    assert bracket in words(tmp_path / "report/rounds.html")
    assert "The knockout is not finished" in words(tmp_path / "report/index.html")
    with open_writer(tmp_path) as writer:
        writer.save_meetings([Meeting(2, 0, 1, 3, 0, 0, 3, "walkover")])
    report(tmp_path)
    assert "c won the knockout" in words(tmp_path / "report/index.html")


def test_swiss_points_count_finished_rounds(tmp_path):
    def meetings(ids):
        a, b, c = ids.values()
        first = [Meeting(1, 0, a, b, 1, 1, None, "draw"), Meeting(1, 1, c, None, 0, 0, c, "bye")]
        return [*first, Meeting(2, 0, a, c), Meeting(2, 1, b, None, 0, 0, b, "bye")]

    store(tmp_path, dict.fromkeys("abc", 0.5), pairs=1, lineups=["ab"], meetings=meetings, format="swiss")
    report(tmp_path)
    page = words(tmp_path / "report/rounds.html")
    assert "1 c 1.0 0 0 0 1 2 a 0.5 0 1 0 0 2 b 0.5 0 1 0 0" in page
    assert "Round 2 a 0 c 0 not finished" in page


def test_mixed_partners_are_named_and_bots_that_cannot_be_told_apart_are_not_ranked(tmp_path):
    store(tmp_path, dict.fromkeys("abcd", 0.5), pairs=1, lineups=["abcd"], partners="mixed")
    report(tmp_path)
    assert {"a + c", "b + d"} <= set(re.findall(r"\w \+ \w", words(tmp_path / "report/replays.html")))
    replay = json.loads((tmp_path / "report/replays/1b.js").read_text()[len("showReplay(") : -len(");\n")])
    assert [seat["name"] for seat in replay["seats"]] == list("bcda")
    assert "has the top rating" not in words(tmp_path / "report/index.html")


def test_rules_and_shares_are_put_into_words():
    assert describe_rules(Rules()) == "Scopa d'Assi to 31"
    assert describe_rules(PRESETS["scopone"]._replace(target=16, napula=True)) == "Scopone to 16 (napula: true)"
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "1%", "50%", "99%", "100%"]


def rows(page, title):
    """The cells of the table under a heading."""
    table = page.read_text().partition(f"<h2>{title}</h2>")[2].partition("</table>")[0]
    cells = (re.findall(r"<t[dh].*?</t[dh]>", row, re.S) for row in table.split("<tr>")[2:])
    return [[" ".join(unescape(re.sub("<[^>]*>", " ", cell)).split()) for cell in row] for row in cells]


def test_mixed_partners_have_their_records_and_a_true_legend(tmp_path):
    lineups = ["abcd", "acbd", "abdc"]
    store(tmp_path, dict.fromkeys("abcd", 0.5), pairs=2, lineups=lineups, partners="mixed", rules=Rules(target=3))
    report(tmp_path, "--replays", 0)
    with Results(tmp_path) as results:
        expected = {row.partner: row.wins for row in results.ranking.partners() if row.bot == "a"}
    shown = rows(tmp_path / "report/bots/a.html", "With each partner")
    assert {row[0]: row[2] for row in shown} == {bot: f"{won} \N{EN DASH} {4 - won}" for bot, won in expected.items()}
    assert len(shown) == 3
    assert TWO_OPPONENTS in words(tmp_path / "report/bots/a.html")
    for lineup, claimed in (([1, 2, 1, 2], 0.64), ([1, 2, 3, 4], 0.57)):
        assert f"{claimed:.0%}" in words(tmp_path / "report/index.html")
        lineups = np.array([lineup, lineup[::-1], [1, 3, 2, 4], [1, 2, 4, 3]][: 1 if claimed == 0.64 else 4])
        won = np.where((lineups[:, ::2] == 1).any(axis=1), claimed, 1 - claimed)
        ratings = rate(Outcomes(lineups.repeat(2000, axis=0), np.full(2000 * len(won), 2), 2 * won.repeat(2000)), None)
        assert ratings[1].elo - ratings[2].elo == pytest.approx(100, abs=3)


def test_a_knockout_is_ranked_by_the_round_reached(tmp_path):
    def meetings(ids):
        a, b, c, d = ids.values()
        semi_finals = [Meeting(1, 0, a, b, 2, 2, a, "points"), Meeting(1, 1, c, d, 2, 2, d, "points")]
        return [*semi_finals, Meeting(2, 0, a, d, 4, 0, a, "wins")]

    skills, lineups = {"a": 1, "b": 1, "c": 0, "d": 0}, ["ab", "cd", "ad"]
    store(tmp_path, skills, pairs=2, lineups=lineups, meetings=meetings, format="knockout")
    report(tmp_path, "--replays", 0)
    with Results(tmp_path) as results:
        table = results.standings().set_index("bot")
    assert table["rank"]["b"] < table["rank"]["d"]
    expected = [["1", "a", "Winner"], ["2", "d", "Final"], ["3", "b", "Semi-finals"], ["3", "c", "Semi-finals"]]
    assert [row[:3] for row in rows(tmp_path / "report/index.html", "Leaderboard")] == expected
    assert [[str(table.place[bot]), bot, table.reached[bot]] for bot in "adbc"] == expected
    printed = CliRunner().invoke(main, ["standings", str(tmp_path)]).stdout
    assert [line.split()[:3] for line in printed.splitlines() if re.match(r"\d ", line)] == expected


def test_an_unfinished_tournament_says_how_much_has_been_played(tmp_path, contest):
    store(tmp_path, {"a": 1, "b": 0.5, "c": 0}, pairs=1, matches=4000, rules=Rules(target=1))
    report(tmp_path)
    for page in ("index.html", "replays.html", "charts.html", "bots/a.html", "charts/ratings.svg"):
        assert "6 of 12,000 matches" in words(tmp_path / "report" / page)
    assert "6 of 12,000 matches" in CliRunner().invoke(main, ["standings", str(tmp_path)]).stdout
    assert 'id="unfinished"' not in everything(contest.site)


def test_a_site_makes_one_page_at_a_time_and_takes_pages_of_others(tmp_path, contest):
    (tmp_path / "more.html").write_text('{% extends "base.html" %}{% block content %}{{ said }}{% endblock %}')
    database = contest.results.database
    more = {"template_folders": [tmp_path], "menu": {"more.html": "More"}}
    site = Site(contest.results, database.game, 1, Privacy(database, ()), **more)
    assert b'href="../more.html"' in site.paths["bots/best.html"]()
    assert b"&lt;b&gt;" in site.page("more.html", said="<b>")


def test_no_page_has_an_inline_script(contest):
    for page in contest.site.rglob("*.html"):
        assert not re.search(r"<script(?![^>]* src=)|<\w+[^>]*\son\w+=", re.sub('"[^"]*"', '""', page.read_text())), (
            page
        )
