import re
from pathlib import Path

from stored import store

from arena.results import Results

MANUAL = (Path(__file__).parents[2] / "docs" / "analysis.md").read_text()


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    store(Path("results/three"), {"expert": 1, "greedy": 0.5, "random": 0}, pairs=1)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert "Name: gave_scopa" in capsys.readouterr().out


def test_every_column_is_described(league):
    tables = set(re.findall(r"`(\w+)\(\)`", MANUAL))
    with Results(league) as results:
        columns = {column for name in tables for column in results.table(name).columns}
    assert len(tables) == 12
    assert {column for column in columns if f"`{column}`" not in MANUAL} == {"seat1", "seat2", "version1", "version2"}
