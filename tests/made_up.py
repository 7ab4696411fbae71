"""Results folders of any size from known strengths. The matches have no plays, so they are quick to make."""

import numpy as np
from simulation import finish

from arena.game.records import GameRecord
from arena.store.records import Fixture, MatchRecord, Rotation, Settings


def settings_of(form, sides=2, ranked_by=None, **more):
    game = GameRecord(name="Made up", version="1", sides=tuple(range(sides)), ranked_by=ranked_by)
    return Settings(name="made up", seed="5ec2e75eed0ff1c1a1", protection="none", format=form, game=game, **more)


def play(writer, tables, elo, random, round_number=1):
    """Stores a rotation for each row of bots' ids. Returns the places. `elo` goes by id, and 100 are worth a point."""
    tables, stored = np.asarray(tables), writer.read()
    sides, first, numbers = tables.shape[1], stored.last_rotation() + 1, stored.history().next_numbers
    places = finish(elo, tables, random)
    scores = elo[tables][:, :, None] / 100 + random.normal(size=places.shape)
    rotations = []
    for row, lineup in enumerate(map(tuple, tables.tolist())):
        matches = tuple(
            MatchRecord(
                *(tuple(np.roll(each[row, :, leg], -leg).tolist()) for each in (places, scores)), "end", b"", ()
            )
            for leg in range(sides)
        )
        fixture = Fixture(first + row, lineup, numbers.get(lineup, 0), round_number)
        numbers[lineup] = fixture.number + 1
        rotations.append(Rotation(fixture, matches, sides, tuple(range(sides))))
    writer.add(rotations, {})
    return places
