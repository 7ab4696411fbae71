import re
import warnings
import zlib
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from commands import arena
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image
from stored import store
from tools import slow

from arena.adapters.scopa.points import PointSources
from arena.cli.main import main
from arena.cli.plot import CHART_KINDS
from arena.report import chart_data
from arena.report.chart_data import History, RatedBot, Scale
from arena.report.charts import KINDS, Charts, save_chart
from arena.report.drawing import history, ratings, records
from arena.report.drawing.page import Page
from arena.report.estimates import Estimate
from arena.results import Results
from arena.scopa import Rules

OF_THE_FIELD = [kind for kind in KINDS if kind != "versions"]


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def chart_texts(folder, kind):
    with Results(folder) as results:
        return texts(Charts(results).render(kind, "svg"))


def test_the_command_offers_every_kind():
    assert CHART_KINDS == KINDS


@pytest.mark.parametrize("kind", OF_THE_FIELD)
def test_names_stay_text_and_cause_no_warning(contest, kind):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        shown = texts(Charts(contest.results).render(kind, "svg"))
    assert not caught
    assert {"$a_{$ costs $5", "Niccolò 中文", contest.faulty, f"Cup {contest.markup}"} <= set(shown)
    assert "broken" not in shown
    assert "Round robin of Scopa d'Assi to 15 · 7 bots · 60 matches · 1 benched" in shown


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("new/a.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format_and_the_file_repeats(contest, tmp_path, name, start):
    save_chart(contest.results, tmp_path / name, "ratings")
    first = (tmp_path / name).read_bytes()
    save_chart(contest.results, tmp_path / name, "ratings")
    assert first.startswith(start)
    assert (tmp_path / name).read_bytes() == first


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.jpg", ".png, .svg or .pdf"), ("a", ".png, .svg or .pdf"), ("file/a.png", "cannot write the chart")],
)
def test_a_bad_file_name_is_refused(contest, tmp_path, name, message):
    (tmp_path / "file").touch()
    done = CliRunner().invoke(main, ["plot", str(contest.folder), "--out", str(tmp_path / name)])
    assert (done.exit_code, message in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.slow
def test_plot_writes_beside_the_results_and_loads_nothing_slow(tmp_path):
    store(tmp_path, {"a": 1, "中": 0.5}, pairs=1)
    done = arena("plot", ".", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines() if line.startswith("import time")}
    assert "matplotlib.figure" in imported
    assert not imported & {"matplotlib.pyplot", "scipy", "pandas"}
    assert "Glyph" not in done.stderr
    assert (tmp_path / "ratings.png").read_bytes().startswith(b"\x89PNG")


def test_ratings_and_win_rates_are_those_of_the_results(contest):
    charts = Charts(contest.results)
    rated = contest.results.ranking.standings[:-1]
    assert [(bot.name, *bot.rating[:3]) for bot in charts.bots] == [
        (row.bot, row.elo, row.low, row.high) for row in rated
    ]
    assert [charts.history.courses[bot.name][60] for bot in charts.bots] == [bot.rating for bot in charts.bots]
    cells = [text for text in texts(charts.render("head-to-head", "svg")) if text.endswith("%")]
    assert cells[:30] == [f"{row.win_rate:.0%}" for row in contest.results.ranking.head_to_head()]


def test_a_perfect_score_is_drawn_as_a_bound(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=3, faults={"b": 1})
    with Results(tmp_path) as results:
        winner, loser = results.ranking.standings
    assert {f"≥ {winner.low:.0f}", f"≤ {loser.high:.0f}"} <= set(chart_texts(tmp_path, "overview"))
    assert {"0.00", "1.00"} <= set(chart_texts(tmp_path, "points"))


@pytest.fixture(scope="module")
def with_a_loser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loser")
    store(folder, {"a": 1, "b": 0.8, "c": 0.6, "loser": 0}, pairs=6, faults={"loser": 1}, rules=Rules(target=5))
    with Results(folder) as results:
        yield results


def test_a_bot_with_only_a_bound_is_shown_and_drawn_at_that_bound_alone(with_a_loser, command):
    charts, loser = Charts(with_a_loser), with_a_loser.ranking.standings[-1]
    page = Page("A title", "Its subtitle")
    ratings.draw_overview(page, charts.bots, charts.bots, charts.history)
    rows, _ = page.finish().axes
    drawn = {x for line in rows.lines for x, y in line.get_xydata() if y == 3}
    assert drawn == {rows.get_xlim()[0], loser.high}
    assert charts.history.courses["loser"] == {}
    printed = command("standings", with_a_loser.database.folder).stdout
    assert f"{loser.high:.0f}" in printed and f"{loser.elo:.0f}" not in printed


def test_the_history_does_not_drift_as_a_loser_sinks(with_a_loser):
    points = with_a_loser.history().dropna(subset=["low", "high"]).groupby("matches").elo
    assert set(points.mean()[points.size() == 3].round(2)) == {1500}


@pytest.mark.parametrize("kind", ["overview", "ratings"])
def test_a_figure_for_a_paper_gives_its_space_to_the_plot(with_a_loser, kind, monkeypatch):
    figures, finish = [], Page.finish
    monkeypatch.setattr(Page, "finish", lambda page: figures.append(finish(page)) or figures[0])
    Charts(with_a_loser).render(kind, "png", title="", size="8.5x6cm")
    (plot,) = figures[0].axes
    assert plot.get_position().height > 0.75 and plot.get_position().width > 0.55


@pytest.mark.parametrize("kind", ["history", "head-to-head", "points"])
def test_a_figure_for_one_column_of_a_paper_has_legible_type(tmp_path, kind):
    store(tmp_path, {f"runner-{number}": 0.5 for number in range(7)}, pairs=2, rules=Rules(target=5))
    with Results(tmp_path) as results:
        svg = Charts(results).render(kind, "svg", title="", size="8.5x6cm").decode()
    assert min(float(size) for size in re.findall(r"font[^;]*?([\d.]+)px", svg)) >= 6
    assert "blank" not in svg


def test_groups_are_named_and_kept_apart(tmp_path):
    store(tmp_path, dict.fromkeys("abcd", 0.5), pairs=1, lineups=["ab", "cd"])
    assert {"Group 0", "Group 1", history.SEPARATE_GROUPS} <= set(chart_texts(tmp_path, "overview"))
    assert history.SEPARATE_GROUPS in chart_texts(tmp_path, "history")
    assert any("blank" in text for text in chart_texts(tmp_path, "head-to-head"))


@pytest.mark.parametrize("kind", OF_THE_FIELD)
def test_an_empty_tournament_says_so(tmp_path, kind):
    store(tmp_path, {"a": 1, "b": 0}, pairs=0)
    assert "No bot is ranked yet, so there is nothing to draw." in chart_texts(tmp_path, kind)


def test_labels_are_short_distinct_and_keep_their_ends():
    names = [f"{'x' * 30}{middle}{'y' * 30}-v2" for middle in "ab"] + ["short", "tab\there\x1b"]
    first, second, *others = chart_data.labels(names).values()
    assert first == "x" * 19 + "…yyyyyyy-v2"
    assert (second, others) == (f"{first} (2)", ["short", "tab here\\x1b"])


def test_a_scale_has_width_even_for_equal_ratings():
    scale = Scale.around([Estimate(1500, 1500, 1500)])
    assert scale.start < 1500 < scale.end
    assert scale.ends(Estimate(1500, 1499, None)) == (1499, scale.end)


@pytest.mark.parametrize(
    ("size", "inches"), [(2, None), (60, None), (5, (3.4, 2.6)), pytest.param(30, (13.3, 7.5), marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("kind", ["overview", "history", "head-to-head", "points"])
def test_no_text_leaves_the_page_or_covers_another(kind, size, inches):
    label = chart_data.labels(f"a long name that ends in number {place}" for place in range(size))
    bots = [RatedBot(name, label[name], 0, n + 1, Estimate(1500 - n / 9, 1400, 1600)) for n, name in enumerate(label)]
    courses = History({bot.name: {3000: Estimate(1500, 1300, 1700), 17700: bot.rating} for bot in bots}, 17700)

    def draw(page):
        if kind == "overview":
            ratings.draw_overview(page, bots, bots, courses)
        elif kind == "history":
            history.draw_history(page, bots, bots, courses)
        elif kind == "head-to-head":
            rates = {(a, b): 0.7 for a in label for b in label if a != b}
            records.draw_head_to_head(page, bots, rates, records.Measure("Share of matches won"))
        else:
            points = {name: PointSources(name, 1, 3, 0, 1, 1, 0.5, 1, 6.5, 0, 0, 0, 0, 0) for name in label}
            records.draw_points(page, bots, points, ["scope", "cards", "settebello", "primiera"])
        return page

    page = draw(Page("A tournament with a title of some length", "Its subtitle", inches))
    figure = (draw(page.resized()) if inches else page).finish()
    figure.set_dpi(300 if inches else 100)  # at a low resolution, small type is rounded up
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = {text: Text.get_window_extent(text, renderer) for text in figure.texts}
    assert all(figure.bbox.contains(*corner) for box in boxes.values() for corner in box.corners())
    level = [box.extents.tolist() for text, box in boxes.items() if not text.get_rotation()]
    for place, (left, bottom, right, top) in enumerate(level):
        assert not any(left < x1 and x0 < right and bottom < y1 and y0 < top for x0, y0, x1, y1 in level[:place])


@pytest.mark.parametrize(
    ("size", "pixels"), [("1921x1080", (1921, 1080)), ("3.5x2", (1050, 600)), ("12.7 x 7.62cm", (1500, 900))]
)
def test_a_chart_has_the_size_that_is_asked_for(contest, tmp_path, size, pixels):
    flags = ["--kind", "ratings", "--size", size, "--out", str(tmp_path / "a.png")]
    assert CliRunner().invoke(main, ["plot", str(contest.folder), *flags]).exit_code == 0
    assert Image.open(tmp_path / "a.png").size == pixels


@pytest.mark.parametrize("size", ["big", "4", "0x3", "4x-3", "99x4in", "4x3ft", "nanx3", ""])
def test_a_bad_size_is_refused(contest, tmp_path, size):
    done = CliRunner().invoke(main, ["plot", str(contest.folder), "--size", size, "--out", str(tmp_path / "a.png")])
    assert (done.exit_code, list(tmp_path.iterdir())) == (2, [])


def test_a_small_chart_keeps_its_type_legible_and_its_title_as_text(tmp_path):
    store(tmp_path, dict.fromkeys(["expert", "greedy", "random"], 0.5), pairs=1)
    flags = ["--kind", "ratings", "--size", "3.4x2.2in", "--title", "Costs $5 & $6", "--out", str(tmp_path / "a.svg")]
    CliRunner().invoke(main, ["plot", str(tmp_path), *flags], catch_exceptions=False)
    svg = (tmp_path / "a.svg").read_text()
    assert "Costs $5 & $6" in texts(svg) and "test" not in texts(svg)
    assert ElementTree.fromstring(svg).get("width") == "244.8pt"
    assert min(float(size) for size in re.findall(r"font[^;]*?([\d.]+)px", svg)) >= 6


def font_with(letters, path):
    """A font of squares. Like Noto's Chinese, Japanese and Korean fonts, it is not TrueType."""
    pen = T2CharStringPen(1000, None)
    pen.moveTo((100, 0))
    for corner in ((900, 0), (900, 800), (100, 800)):
        pen.lineTo(corner)
    pen.closePath()
    names, builder = [".notdef", *(f"uni{ord(letter):X}" for letter in letters)], FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict(zip(map(ord, letters), names[1:], strict=True)))
    builder.setupCFF("Squares", {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


def test_a_pdf_embeds_truetype_fonts_and_finds_one_for_other_scripts(tmp_path, monkeypatch, caplog):
    store(tmp_path, {"李 さくら": 1, "민준": 0.5}, pairs=1)
    installed = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    with Results(tmp_path) as results:
        boxes = Charts(results).render("ratings", "png")
        assert "李" in caplog.text
        caplog.clear()
        installed.append(font_with("李さくら민준", tmp_path / "squares.otf"))
        assert Charts(results).render("ratings", "png") != boxes
        pdf = Charts(results).render("ratings", "pdf")
    assert not caplog.text
    assert b"/Type3" not in pdf and b"+Squares" in pdf
    streams = [zlib.decompress(stream) for stream in re.findall(rb"/Length1.*?stream\n(.*?)endstream", pdf, re.S)]
    assert [font[:4] for font in streams] == [b"\0\1\0\0"] * pdf.count(b"/FontFile2") != []


@pytest.fixture(scope="module")
def large_field(tmp_path_factory):
    names = [f"bot{number}" for number in range(90)]
    ring = [(names[place - step], name) for step in (1, 7) for place, name in enumerate(names)]
    folder = tmp_path_factory.mktemp("large")
    store(folder, {name: place / 90 for place, name in enumerate(names)}, pairs=1, lineups=ring, rules=Rules(target=1))
    with Results(folder) as results:
        return folder, list(results.standings().bot)


def names_drawn(folder, *flags, status=0):
    out = folder / "chart.svg"
    done = CliRunner().invoke(main, ["plot", str(folder), "--out", str(out), *flags])
    assert done.exit_code == status, done.output
    return set(re.findall(r"bot\d+", " ".join(texts(out.read_bytes())) if status == 0 else done.output))


@pytest.mark.parametrize("kind", [KINDS[0], *slow(*OF_THE_FIELD[1:])])
def test_a_large_fields_chart_names_its_leaders(large_field, kind):
    folder, ranked = large_field
    assert names_drawn(folder, "--kind", kind) == set(ranked[: chart_data.LEADERS])


def test_plot_draws_the_bots_that_are_chosen(large_field):
    folder, ranked = large_field
    assert names_drawn(folder, "--kind", "ratings", "--top", "2", "--bot", ranked[50]) == {*ranked[:2], ranked[50]}
    assert names_drawn(folder, "--kind", "head-to-head", "--bot", "bot3", "--bot", "bot4") == {"bot3", "bot4"}
    assert names_drawn(folder, "--kind", "ratings", "--bot", "bot3", "--anonymous") == set()
    assert "bot999" in names_drawn(folder, "--bot", "bot999", status=2)
