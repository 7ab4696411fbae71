import shutil
from datetime import UTC, datetime
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from made_up import play, settings_of
from matplotlib.backends.backend_agg import FigureCanvasAgg

from arena.cli.main import main
from arena.entrants.roster import enter_all
from arena.entrants.sources import find_bots
from arena.entrants.submissions import Details, locked_submissions, store_version
from arena.entrants.workspace import Workspace
from arena.report.charts import Charts, save_first_charts
from arena.report.drawing.page import Page
from arena.report.drawing.versions import draw_versions
from arena.report.version_data import chosen_versions
from arena.results import Results
from arena.store.writer import Entry, open_writer

NOTE = "costs $a_{$ <b>now</b>"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def submit(name, number, args=(), note=None):
    Path(f"{name}.py").write_text(f"print('{name} {number}')")
    with locked_submissions():
        details = Details(args, datetime(2031, 5, 1 + number % 28, 12, tzinfo=UTC), note)
        store_version(name, Path(f"{name}.py"), None, None, details)


def run(references, strengths, rotations=40, **settings):
    """Enters the bots as `arena run` does, and makes up their results."""
    sources = [source for reference in references for source in find_bots(reference)]
    with Workspace(confined=False) as workspace:
        entrants = enter_all(workspace, sources)
    entries = [Entry(bot.name, bot.version, each.origin, bot.args) for bot, each in zip(entrants, sources, strict=True)]
    play_all(entries, strengths, rotations, settings_of("round-robin", **settings))


def play_all(entries, strengths, rotations, settings):
    with open_writer(Path("out")) as writer:
        ids = [bot.id for bot in writer.begin(settings, entries, new_schedule=True)]
        elo = np.zeros(max(ids) + 1)
        elo[ids] = strengths
        play(writer, list(combinations(ids, settings.game.side_count)) * rotations, elo, np.random.default_rng(ids))


def shown(*names, top=None, **options):
    with Results("out", **options) as results:
        return {bot.label: bot.versions for bot in chosen_versions(results, names, top).bots}


def rises(versions):
    return all(one.rating.high < other.rating.low for one, other in combinations(versions, 2))


def test_a_run_of_every_version_leaves_a_chart_with_their_dates_arguments_and_notes():
    for number in range(1, 12):
        submit("mybot", number, ("--risk", str(number)), NOTE if number == 2 else None)
    run(["mybot@10", "mybot@2", "greedy", "mybot@1"], [600, 300, 100, 0])
    [versions] = shown().values()
    assert [(each.label, each.date, each.arguments, each.note) for each in versions] == [
        ("@1", "2031-05-02", "--risk 1", ""),
        ("@2", "2031-05-03", "--risk 2", NOTE),
        ("@10", "2031-05-11", "--risk 10", ""),
    ]
    with Results("out") as results:
        rows = {row.bot: (row.elo, row.low, row.high) for row in results.ranking.standings}
        assert [each.rating[:3] for each in versions] == [rows[f"mybot@{number}"] for number in (1, 2, 10)]
        assert [path.name for path in save_first_charts(results) if path.exists()] == ["ratings.png", "versions.png"]
        assert NOTE in ElementTree.fromstring(Charts(results).render("versions", "svg")).itertext()


def test_an_authors_file_comes_last_and_gets_its_number_once_it_is_submitted():
    submit("mybot", 1)
    Path("mybot.py").write_text("print('mybot 2')")
    run(["mybot.py", "mybot@1"], [300, 0], is_duel=True)
    assert [each.label for each in shown()["mybot"]] == ["@1", "mybot"]
    submit("mybot", 2, note="mended")
    submit("mybot", 3)
    assert [(each.label, each.note) for each in shown()["mybot"]] == [("@1", ""), ("@2", "mended")]
    assert rises(shown()["mybot"])


def test_a_note_is_shown_only_with_the_files_that_it_was_written_for():
    submit("mybot", 1, note="first")
    submit("mybot", 2, note="second")
    run(["mybot@*"], [0, 300], rotations=2)
    shutil.rmtree("bots")
    assert [(each.label, each.note) for each in shown()["mybot"]] == [("@1", ""), ("@2", "")]
    submit("mybot", 1, note="the same files")
    submit("mybot", 7, note="other files")
    assert [(each.label, each.note) for each in shown()["mybot"]] == [("@1", "the same files"), ("@2", "")]


def test_the_chart_leaves_the_folders_out_of_a_versions_arguments():
    submit("mybot", 1, ("--weights", "/home/ada/secret/old.npz"))
    submit("mybot", 2, ("--weights=/home/ada/secret/new.npz",))
    run(["mybot@*"], [0, 300], rotations=2)
    with Results("out") as results:
        chart = Charts(results).render("versions", "svg").decode()
    assert "old.npz" in chart and "new.npz" in chart
    assert "secret" not in chart


def test_other_arguments_make_other_versions():
    Path("mybot.py").write_text("print()")
    run(["mybot.py --risk 1", "mybot.py --risk 2", "greedy"], [0, 300, 100], rotations=5)
    assert [each.arguments for each in shown()["mybot"]] == ["--risk 1", "--risk 2"]


@pytest.mark.parametrize("ranked_by", [None, "score"])
def test_versions_that_replaced_each_other_in_one_folder_are_rated_against_the_others(ranked_by):
    for number in (1, 2, 3):
        submit("mybot", number)
        run(["mybot", "greedy", "random"], [300 * number, 700, 500], ranked_by=ranked_by)
    versions = shown()["mybot"]
    assert [(each.label, each.rating.name) for each in versions] == [
        (label, "Score" if ranked_by else "Elo") for label in ("@1", "@2", "@3")
    ]
    assert rises(versions)


def test_a_ladder_shows_the_best_bots_or_those_that_are_named_and_can_hide_who_they_are():
    settings = settings_of("ladder", house=("house",), anchor="house")
    for number in range(3):
        entries = [Entry(name, f"{name}{number}", f"/up/{name}.py", ("--secret",)) for name in ("ann", "bob")]
        play_all([Entry("house", "1", "house", ()), *entries], [300, 300 * number, 300 * number - 150], 60, settings)
    assert list(shown()) == ["ann", "bob"]
    assert (list(shown("bob")), list(shown(top=1))) == (["bob"], ["ann"])
    assert [each.label for each in shown()["ann"]] == ["1", "2", "3"]
    assert rises(shown()["ann"])
    hidden = shown(anonymous=True)
    assert len(hidden) == 2
    assert not {"ann", "bob"} & hidden.keys()
    assert not any(each.arguments for versions in hidden.values() for each in versions)


@pytest.mark.parametrize(("flags", "advice"), [((), "arena run 'NAME@*'"), (("--bot", "mybot"), "arena run 'mybot@*'")])
def test_with_one_version_it_says_what_to_run(flags, advice):
    submit("mybot", 1)
    run(["mybot", "greedy"], [0, 0], rotations=1)
    done = CliRunner().invoke(main, ["plot", "out", "--kind", "versions", *flags])
    assert (done.exit_code, advice in done.output, Path("out/versions.png").exists()) == (2, True, False)


@pytest.mark.parametrize("versions", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_long_notes_stay_on_the_page_and_clear_of_each_other(versions):
    for number in range(1, versions + 1):
        submit("mybot", number, ("--weights", "0.25," * 9 * number), ["WWWW " * 500, "x" * 900, "short"][number % 3])
    run(["mybot@*"], 40 * np.arange(versions), rotations=2)
    page = Page("Title", "Subtitle")
    with Results("out") as results:
        draw_versions(page, chosen_versions(results, (), None))
    figure = page.finish()
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
