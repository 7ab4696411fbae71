"""Real matches between real bot processes, without the rest of a tournament."""

import re
import shutil
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from tools import need_tools_for

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.game.finding import find_game
from arena.referee.limits import Limits
from arena.store.records import Fixture
from arena.workers.batches import Batch, BatchPlayer

MISBEHAVING = Path(__file__).with_name("misbehaving")
PLAIN_BOT = Path(__file__).with_name("promises") / "version_1_bot.py"
# Both make the first legal play. The one in C starts fifty times sooner.
_IN_C = Path(__file__).parents[1] / "benchmarks" / "trivial.c"
TRIVIAL_BOT = _IN_C if _IN_C.exists() and shutil.which("cc") else MISBEHAVING / "never_flushes.py"


def scopa(preset=None, **options):
    game = find_game().configured(preset, {})
    return game.with_options(game.options | options)


ONE_DEAL = scopa(target=1)
HELLO = ONE_DEAL.hello()


def misbehaving(name, *args):
    (path,) = MISBEHAVING.glob(f"{name}.*")
    need_tools_for(path)
    return replace(find_bot(str(path)), args=tuple(map(str, args)))


class Played(NamedTuple):
    matches: list
    log: str
    """The first bot's."""

    @property
    def faults(self):
        return [match.fault for match in self.matches if match.fault]


_shared = {}


@contextmanager
def sharing_workspaces():
    """Meanwhile all tables use these two, by whether they confine. Making one costs more than most tests."""
    with ExitStack() as stack:
        stack.callback(_shared.clear)
        _shared.update({confined: stack.enter_context(Workspace(confined=confined)) for confined in (True, False)})
        yield _shared


@contextmanager
def batch_player(*sources, confined=True, game=ONE_DEAL, **limits):
    """Its bots have the ids 1, 2 and so on."""
    with nullcontext(_shared[confined]) if _shared else Workspace(confined=confined) as workspace:
        programs = {
            bot: workspace.prepare(workspace.enter(each), Limits(**limits), HELLO)
            for bot, each in enumerate(sources, 1)
        }
        with closing(BatchPlayer(game, Limits(**limits), programs, confined=confined, sharing=1)) as player:
            yield player


def batch(*lineups):
    fixtures = [Fixture(number, lineup, number, 1) for number, lineup in enumerate(lineups, 1)]
    return Batch(fixtures, [b"%d" % fixture.id for fixture in fixtures], 600)


def play(source, opponent=None, *, pairs=1, **options):
    """Mirrored pairs against a well-behaved bot."""
    with batch_player(source, opponent or find_bot(str(TRIVIAL_BOT)), **options) as player:
        result = player.play(batch(*[(1, 2)] * pairs))
        assert result.failure is None
        logs = [usage[1].log for usage in (result.usage, player.finish()) if 1 in usage]
    return Played([match for pair in result.rotations for match in pair.matches], unlabelled("".join(map(str, logs))))


def unlabelled(log):
    """As the bot wrote it, but with a line's end wherever a play ended."""
    return re.sub(r"(?m)^\[\d+[a-p], seat \d+, [^]]*\] ", "", log)


def fault_of(source, **options):
    """The fault of a bot that forfeits both matches of a pair in the same way."""
    played = play(source, **options)
    assert [(match.winner, match.reason) for match in played.matches] == [(1, "forfeit"), (0, "forfeit")]
    first, second = played.faults
    assert (first.seat % 2, second.seat % 2, first.kind) == (0, 1, second.kind)
    return first
