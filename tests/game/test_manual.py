"""docs/games.md, followed as a reader would."""

import re
from pathlib import Path

from manual import PAGES, blocks, commands_in
from small_games import BRISCOLA

from arena.results import Results


def test_a_game_goes_from_an_empty_file_to_a_report(command):
    Path("examples").symlink_to(BRISCOLA.parents[1])
    better = re.search(r"its\s+`rate`\s+return\s+`(.*?)`", PAGES["games"].read_text())[1]
    for block in blocks("games"):
        if block.file:
            Path(block.file).write_text(block.text)
        elif block.language == "python":
            exec(block.text)
        for (_, *arguments), _, _ in commands_in(block):
            command(*arguments)
            if arguments[:2] == ["new", "clever"]:
                bot = Path("clever.py")
                bot.write_text(bot.read_text().replace("random.random()", better))
    with Results("results/nim") as results:
        assert results.standings().set_index("bot").wins["clever"] > 90
    assert Path("results/nim/report/index.html").exists()
