from stored import SEED

from arena.results.aliases import aliases
from arena.store.reader import Database
from arena.store.records import Settings
from arena.store.writer import Entry, open_writer


def enter(folder, names, seed=SEED, house=()):
    entries = [Entry(name, "0123456789ab", name if name in house else f"/entries/{name}.py", ()) for name in names]
    with open_writer(folder) as writer:
        writer.begin(Settings(name="test", seed=seed, protection="sandbox"), entries, new_schedule=True)
    with Database.open(folder) as database:
        return aliases(database)


def test_only_house_bots_keep_their_names(tmp_path):
    found = enter(tmp_path, ["greedy", "champion@1", "expert", "Zoë"], house=["greedy", "champion@1"])
    assert [name for name, alias in found.items() if alias == name] == ["greedy", "champion@1"]


def test_an_alias_depends_on_the_seed_and_not_on_the_field(tmp_path):
    first = enter(tmp_path / "a", ["ada", "bob"])
    assert enter(tmp_path / "b", ["eve", "bob", "ada"]).items() > first.items()
    assert not set(enter(tmp_path / "c", ["ada", "bob"], seed="another").values()) & set(first.values())
    with Database.open(tmp_path / "b") as played, Database.open(tmp_path / "a") as absent:
        assert aliases(absent, ["eve"])["eve"] == aliases(played, ["eve"])["eve"] == aliases(played)["eve"]


def test_a_late_entry_that_draws_a_taken_alias_gets_another(tmp_path):
    enter(tmp_path / "empty", ["ada"])
    with Database.open(tmp_path / "empty") as database:
        crowd = aliases(database, map(str, range(5000)))
        late = next(name for name in crowd if crowd[name] != aliases(database, [name])[name])
        early = next(name for name in crowd if crowd[name] == aliases(database, [late])[late])
    assert len(set(crowd.values())) == len(crowd)
    for order in ([early, late], [late, early]):
        assert enter(tmp_path / order[0], order[:1])[order[0]] == crowd[early]
        both = enter(tmp_path / order[0], order[::-1])
        assert both[order[0]] == crowd[early] != both[order[1]]
