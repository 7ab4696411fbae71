import unicodedata
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.entrants.roster import enter_all
from arena.entrants.workspace import Workspace
from arena.errors import InputError
from arena.game.reloading import SentGame
from arena.referee.limits import Limits
from arena.scopa import PRESETS
from arena.tournament.config import config_for, load_config, with_flags
from arena.units import parse_duration, parse_size

CLEAN = """\
name: classe-è
rules: {preset: scopone, target: 21, napula: yes}
matches: 10
limits: {move_time: 500ms, memory: 1GB}
bots:
  - greedy
  - entries/*
  - {name: no, bot: random}
  - {name: 1.10, bot: ismcts, args: [--iterations, 010]}
"""


@pytest.fixture
def load(tmp_path):
    def load(content, *scripts):
        for script in ("entries/one.py", *scripts):
            (tmp_path / script).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / script).write_text(f"# {script}")
        (tmp_path / "t.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(tmp_path / "t.yaml")

    return load


def names(config, earlier=None):
    with Workspace(confined=False) as workspace:
        return [entrant.name for entrant in enter_all(workspace, config.bots, (), earlier)]


def test_values_are_kept_as_typed(load):
    config = load(CLEAN)
    assert config.game.display.rules == PRESETS["scopone"]._replace(target=21, napula=True)
    assert (config.matches, config.limits) == (10, Limits(move_time=0.5, memory=1 << 30))
    assert names(config) == ["greedy", "one", "no", "1.10"]
    assert config.bots[-1].args == ("--iterations", "010")
    assert config.folder == Path("results", "classe-è")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("entries/", "entries\\"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("500ms", "0.5 S").replace("scopone", "Scopone"),
    ],
    ids=["notepad", "powershell", "backslashes", "decomposed", "capitals"],
)
def test_files_as_people_save_them(load, saved):
    first, second = (replace(config, game=SentGame.of(config.game)) for config in (load(saved), load(CLEAN)))
    assert first == second


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.yaml is empty"),
        ("matches: 2", "line 1: the key 'bots' is missing"),
        ("bots: [greedy\nmatches: 2", "t.yaml, line 1 to 2: "),
        ("bots:\n\t- greedy", "line 2: YAML does not allow a tab"),
        ("name:\xa0pasted\nbots: []", "no-break spaces"),
        ("bots:\n- *.py", "in quotes"),
        ("bots: [greedy]\nmaches: 2", "line 2: unknown key 'maches'; did you mean 'matches'"),
        ("bots: [greedy]\nbots: [random]", "line 2: the key 'bots' is repeated"),
        ("bots: greedy", "bots: expected a list"),
        ("bots: [gredy]", "line 1, bots: 'gredy' is not .* did you mean 'greedy'"),
        ("bots:\n- greedy\n- nowhere/bot.py", "line 3, bots: there is no bot at .*nowhere/bot.py"),
        ("bots: [{name: x}]", "the key 'bot' is missing"),
        ("bots: []\nmatches: 0", "line 2, matches: '0' is out of range"),
        ("bots: []\nmatches: 1.000", "not a whole number"),
        ("bots: []\nmatches:", "matches: the value is missing"),
        ("bots: []\nseed: null", "not a seed"),
        ("bots: []\nrules: briscola", "unknown value 'briscola'"),
        ("bots: []\ngame: scoppa", "line 2, game: .* did you mean 'scopa'"),
        ("bots: []\ngame: gone.py", "line 2, game: cannot read"),
        ("bots: []\nrules: {hand_size: 3}", "line 2, rules: .*hand_size"),
        ("bots: []\nrules: {table_cards: 3}", "rules.table_cards: unknown value '3'; choose from 0, 4"),
        ("bots: []\nlimits: {memory: 512}", "limits.memory: '512' is not a size with its unit"),
        ("bots: []\nlimits:\n  move_time: 1,5s", "line 3, limits.move_time: .*use a point"),
        ("bots: []\nrounds: 3", "for `format: swiss` only"),
        ("bots: []\nformat: swiss\npartners: mixed", "mixed partners need `format: round-robin`"),
        ("name: è".encode("cp1252"), "save it as UTF-8"),
        ("bots: " + "[" * 100_000, "nested more than 10 deep"),
        pytest.param("#" * 2_200_000, "larger than the limit of 2 MB", id="large"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_names_the_place_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("text", "seconds"), [("500ms", 0.5), ("1.5 s", 1.5), ("2", 2), (".25S", 0.25), ("2 min", 120)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(("text", "size"), [("1GB", 1 << 30), ("512 mb", 512 << 20), ("1.5K", 1536), ("2MiB", 2 << 20)])
def test_sizes(text, size):
    assert parse_size(text) == size


def test_flags_override_the_file_and_odd_matches_are_rounded_up(load, caplog):
    config = with_flags(load(CLEAN), matches=5, move_time=2.0, seed=None, target=5)
    assert config.game.display.rules == PRESETS["scopone"]._replace(target=5, napula=True)
    assert (config.matches, config.limits) == (6, Limits(move_time=2.0, memory=1 << 30))
    assert "5 is rounded up to 6" in caplog.text


def test_names_are_distinct_and_stable(load, tmp_path):
    scripts = ["entries/Niccolò Rossi/my bot.py", "entries/ada/bot.py", "entries/bea/bot.py", "entries/notes.txt"]
    listing = "bots: [entries/*/*.py, entries/*.*, greedy, greedy, 'ismcts --iterations 9', ismcts]"
    config = load(listing, *scripts)
    assert names(config) == ["my bot", "ada", "bea", "one", "greedy", "greedy-2", "ismcts --iterations 9", "ismcts"]

    earlier = {"my bot": config.bots[0].origin}
    config = load(listing, "entries/Carla/my bot.py", "entries/Carla/greedy.py")
    assert names(config)[:3] == ["Carla/greedy", "Carla/my bot", "Niccolò Rossi/my bot"]
    assert names(config, earlier)[:3] == ["Carla/greedy", "Carla/my bot", "my bot"]
    with pytest.raises(InputError, match="two bots are named 'x'"):
        names(load("bots: [{name: x, bot: greedy}, {name: x, bot: random}]"))


def test_a_correction_in_another_wrapping_earns_a_warning(load, caplog):
    assert names(load("bots: [entries/*]", "entries/one/bot.py")) == ["one", "one.py"]
    assert "one and one.py play as separate bots" in caplog.text


def test_unrelated_runs_get_different_folders():
    folder = config_for(["greedy", "random"]).folder
    assert folder == config_for(["random", "greedy"]).folder
    assert folder != config_for(["greedy", "expert"]).folder
    assert folder != with_flags(config_for(["greedy", "random"]), rules="scopone").folder


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parents[2].glob("tournaments/*.yaml")), ids=lambda file: file.name
)
def test_the_ready_files_load(file):
    assert len(load_config(file).bots) >= 4
