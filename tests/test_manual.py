"""The manual's links, commands and examples. The pages on games, learning and clusters have tests of their own."""

import re
from pathlib import Path

import click
import pytest
from manual import PAGES, ROOT, blocks, code_in, commands_in, follow
from stored import store
from tools import slow

from arena.cli.main import COMMANDS, main
from arena.entrants.manifest import Recipe, read_manifest
from arena.entrants.submissions import versions_of
from arena.results import Results
from arena.server.contest import load_contest
from arena.tournament.config import load_config


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere_and_the_readme_leads_to_every_page(page):
    path = PAGES[page]
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(path)):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    assert page == "README" or f"({path.relative_to(ROOT)})" in PAGES["README"].read_text()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_that_is_shown_is_understood(page):
    for block in blocks(page):
        for words, _, _ in commands_in(block):
            if words[:1] == ["arena"]:
                main.get_command(click.Context(main), words[1]).make_context(words[1], words[2:])
    for name, rest in re.findall(r"`arena\s+([a-z]+)([^`]*)`", prose(PAGES[page])):
        assert name in COMMANDS
        flags = {flag for each in main.get_command(click.Context(main), name).params for flag in each.opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= flags


@pytest.mark.parametrize("flags", ["--matches 2 --jobs 1", *slow("")])
@pytest.mark.chart
def test_the_readme_goes_from_a_script_to_a_report(command, flags):
    follow("README", command, *flags.split())
    with Results("results/first") as results:
        assert set(results.standings().query("status == 'rated'").bot) == {"grabber", "random", "greedy", "expert"}
    assert Path("results/first/ratings.png").exists()
    assert Path("results/first/report/index.html").exists()


SHORTENED = {
    "review": ("--deals", 2, "--jobs", 1),
    "tune": ("--matches", 40, "--target", 1),
    "run": ("--matches", 2, "--jobs", 1),
}


@pytest.mark.parametrize("flags", [SHORTENED, *slow({})])
@pytest.mark.chart
def test_the_tutorial_goes_from_a_new_bot_to_a_chart_of_its_versions(command, flags):
    follow("tutorial", command, **flags)
    assert list(versions_of("mybot")) == [1, 2, 3]
    assert Path("results/versions/versions.png").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("bots", "results/debug/logs/fragile.log"),
        ("tournaments", "copy.db"),
        ("tuning", "bots/submitted/careful.py"),
        ("report", "public/index.html"),
        ("analysis", "results/try/ratings.png"),
    ],
)
@pytest.mark.chart
def test_a_guide_can_be_followed_from_top_to_bottom(command, page, written):
    Path("entries").mkdir()
    Path("entries/first.py").write_text(code_in("README", "python")[0])
    follow(page, command)
    assert Path(written).exists()


@pytest.mark.parametrize(("page", "printed"), [("sdk", "Played(seat="), ("search", "7d taking 3c 4s")])
def test_a_pages_python_runs(page, printed, capsys):
    exec("\n".join(code_in(page, "python")), {"__name__": "example"})
    assert printed in capsys.readouterr().out


def test_the_example_in_pandas_runs(command, capsys):
    store(Path("results/three"), {"expert": 1, "greedy": 0.5, "random": 0}, pairs=1)
    exec(code_in("analysis", "python")[0], {})
    assert "Name: gave_scopa" in capsys.readouterr().out


def test_the_files_that_are_shown_are_read_as_the_manual_says(tmp_path):
    def saved(page):
        (tmp_path / "file.yaml").write_text(code_in(page, "yaml")[0])
        return tmp_path / "file.yaml"

    assert read_manifest(saved("entries"), "deep") == Recipe(("out/deep", "--fast"), ("sh", "-c", "make"), "deep")
    config = load_config(saved("tournament-file"))
    assert (config.game.options["target"], config.limits.move_time, config.bots[1].args[1]) == (21, 0.5, "5ms")
    assert load_contest(saved("server")).join_code == "quattro-assi"
