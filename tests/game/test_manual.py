"""docs/games.md, followed as a reader would."""

import re
from pathlib import Path
from textwrap import indent

import pytest
from manual import PAGES, blocks, commands_in, follow
from small_games import BRISCOLA

from arena.game.finding import find_game
from arena.game.seated import SeatedSession
from arena.results import Results
from arena.review.mistakes import kept_mistakes_by_bot
from arena.server.contest import load_contest

pytestmark = pytest.mark.usefixtures("no_charts")

SHORTENED = {"run": ("--jobs", 1), "review": ("--jobs", 1, "--deals", 30)}


def test_the_drawn_game_is_checked_played_and_reported(command):
    follow("drawing", command, "--jobs", 1)
    session = SeatedSession(find_game("pawns.py").rules, b"", 0)
    assert [tap["label"] for tap in session.offers()[0]["taps"]] == ["a1", "a2"]
    assert Path("results/pawns/report/replays/1a.js").exists()


def test_a_game_goes_from_an_empty_file_to_a_report(command):
    Path("examples").symlink_to(BRISCOLA.parents[1])
    better = re.search(r"its\s+`rate`\s+return\s+`(.*?)`", PAGES["games"].read_text())[1]
    for block in blocks("games"):
        if block.file:
            Path(block.file).write_text(block.text)
        elif block.text.startswith("def judge"):
            Path("nim.py").write_text(f"{Path('nim.py').read_text()}\n{indent(block.text, '    ')}")
        elif block.language == "python":
            exec(block.text)
        for (_, *arguments), _, _ in commands_in(block):
            if arguments[0] == "serve":  # test_folders.py starts one
                assert [bot.default_name for bot in load_contest(Path(arguments[1])).house] == [
                    "roomy",
                    "random",
                    "rider",
                ]
                continue
            command(*arguments, *SHORTENED.get(arguments[0], ()))
            if arguments[:2] == ["new", "clever"]:
                bot = Path("clever.py")
                bot.write_text(bot.read_text().replace("random.random()", better))
    with Results("results/nim") as results:
        assert results.standings().set_index("bot").wins["clever"] > 90
        assert set(kept_mistakes_by_bot(results.database)) == {"random"}
    assert Path("results/nim/report/index.html").exists()
    folders = list(Path("results").iterdir())
    assert len(folders) == 6
    for folder in folders:
        with Results(folder) as results:
            standings = results.standings()
            assert (standings.faults.sum(), standings.matches.min() > 0) == (0, True)
