"""docs/games.md, followed as a reader would."""

import re
import shlex
from pathlib import Path

from small_games import BRISCOLA

from arena.results import Results

MANUAL = (Path(__file__).parents[2] / "docs" / "games.md").read_text()


def test_a_game_goes_from_an_empty_file_to_a_report(command):
    Path("examples").symlink_to(BRISCOLA.parents[1])
    for language, text in re.findall(r"^```(python|sh)\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE):
        if text.startswith("from arena.game import Game"):
            Path("nim.py").write_text(text)
        elif language == "python":
            exec(text)
        for _, *arguments in (shlex.split(line, comments=True) for line in text.splitlines() if language == "sh"):
            command(*arguments)
            if arguments[:2] == ["new", "clever"]:
                bot, better = Path("clever.py"), re.search(r"its\s+`rate`\s+return\s+`(.*?)`", MANUAL)[1]
                bot.write_text(bot.read_text().replace("random.random()", better))
    with Results("results/nim") as results:
        assert results.standings().set_index("bot").wins["clever"] > 90
    assert Path("results/nim/report/index.html").exists()
