"""Turning a lost match into a forfeit never improves the culprit's rating, rank, margin or verdict."""

import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from stored import deals_of, play_pair, store

from arena.adapters.scopa.packing import pack_deals
from arena.game import Game
from arena.game.hosted import HostedGame
from arena.referee.faults import Fault
from arena.results import Results
from arena.results.rounds import rounds_of, swiss_scores
from arena.scopa import PRESETS, Match, Rules
from arena.store.records import Fixture, MatchRecord, Rotation, Settings
from arena.store.writer import Entry, open_writer
from arena.tournament.director import Director
from arena.tournament.duel import Duel
from arena.tournament.schedule_order import ScheduleOrder
from arena.workers.batches import BatchResult

FORMATS = {
    "round robin": {},
    "mixed partners": {"partners": "mixed", "matches": 2},
    "gauntlet": {"format": "gauntlet", "challengers": ("a", "b")},
    "swiss": {"format": "swiss", "rounds": 3},
    "knockout": {"format": "knockout"},
}


def given_up(pair, half, seat, share, rules):
    """The pair, had `seat` crashed at its first turn after `share` of that match's plays."""
    deals = deals_of(pair.matches[half])
    moves = [move for deal in deals for move in deal.moves]
    turns = [place for place, move in enumerate(moves) if move[0] == seat]
    match = Match(rules, (deal.layout for deal in deals))
    for _, card, take in moves[: turns[round(share * (len(turns) - 1))]]:
        match.state.apply(card, take)
        if match.state.is_over:
            match.end_deal()
    match.forfeit(seat)
    halves = list(pair.matches)
    halves[half] = MatchRecord(
        (2, 1) if match.winner else (1, 2),
        match.score,
        "forfeit",
        pack_deals(match.deals),
        (Fault(seat, "crash", "", "", "{}"),),
    )
    return replace(pair, matches=tuple(halves), units=pair.units - len(deals) + len(match.deals) - 1)


def lead_of(pair):
    """The first team's, in the stored scores."""
    first, second = (match.score for match in pair.matches)
    return first[0] - first[1] + second[1] - second[0]


class InProcess:
    """Workers that play at once, and remember each pair so that a second tournament can change one."""

    batch_seconds = 1
    splits_rotations = False

    def __init__(self, settings, bots, skills, pairs):
        self._play = lambda fixture: play_pair(
            settings, fixture, [bots[bot] for bot in fixture.lineup], skills, {}, defaultdict(Counter)
        )
        self._pairs, self._done = pairs, []

    def slots(self):
        return 1

    def has_room(self):
        return not self._done

    def submit(self, batch):
        for fixture in batch.fixtures:
            if fixture not in self._pairs:
                self._pairs[fixture] = self._play(fixture)
        self._done.append(BatchResult([self._pairs[fixture] for fixture in batch.fixtures], [], {}, 1))

    def collect(self, timeout):
        return [self._done.pop()]


def figures(settings, skills, pairs):
    """Play the tournament. Returns each bot's figures, all of which are better when higher, and the schedule."""
    with tempfile.TemporaryDirectory() as folder:
        with open_writer(Path(folder)) as writer:
            listed = writer.begin(settings, [Entry(name, "v", name, ()) for name in skills], new_schedule=True)
            bots = {bot.id: bot for bot in listed}
            silent = SimpleNamespace(played=lambda _: None, settled=lambda _: None)
            workers, order = InProcess(settings, bots, skills, pairs), ScheduleOrder(settings, listed, writer)
            director = Director(settings.seed, writer, workers, order, silent)
            while director.dispatch() or director.in_flight:
                director.collect(0)
        with Results(folder) as results:
            rounds = rounds_of(results.database, {})
            points = {score.name: score.points for score in swiss_scores(rounds)}
            rows = {
                row.bot: (points.get(row.bot, 0), row.elo, -row.rank, -row.rank_low, row.margin, row.wins)
                for row in results.ranking.standings
            }
            return {bot.id: rows[bot.name] for bot in listed}, [match.fixture for match in results.database.matches()]


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([Rules(), Rules(target=1), PRESETS["scopone"]]), st.floats(0, 1))
def test_forfeiting_never_pays(kind, seed, rules, share):
    chance = random.Random(seed)
    skills = {name: chance.choice([0, 0.5, 0.5, 1]) for name in "abcde"}
    options = {"matches": 2, "rules": rules.options(), "seeding": tuple(skills)} | FORMATS[kind]
    tournament, pairs = Settings(name="t", seed=str(seed), protection="none", **options), {}
    honest, schedule = figures(tournament, skills, pairs)
    for fixture in chance.sample(list(pairs), 4):
        half = chance.randrange(2)
        seat = 1 - pairs[fixture].matches[half].winner + chance.choice([0, 2])
        quitting = given_up(pairs[fixture], half, seat, share, rules)
        after, changed_schedule = figures(tournament, skills, pairs | {fixture: quitting})
        culprit = next(quitting.faults())[1]
        # A forfeit can lose a knockout's tie-break, and then only the progress compares.
        compared = slice(None if changed_schedule == schedule else 1)
        assert all(now <= then for now, then in zip(after[culprit][compared], honest[culprit][compared], strict=True))


def test_a_forfeit_loses_a_knockouts_tie_break_that_it_was_ahead_in():
    skills, rules = {"a": 0.5, "b": 0.5}, Rules()
    for seed in range(99):
        options = {"format": "knockout", "matches": 2, "seeding": ("a", "b")}
        tournament, pairs = Settings(name="t", seed=str(seed), protection="none", **options), {}
        honest, _ = figures(tournament, skills, pairs)
        ((fixture, pair),) = pairs.items()
        if [match.winner for match in pair.matches] == [0, 0] and lead_of(pair) > 0:
            break
    after, _ = figures(tournament, skills, {fixture: given_up(pair, 1, 1, 0.1, rules)})
    assert [(rows[1][0], rows[2][0]) for rows in (honest, after)] == [(1, 0), (0, 1)]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([0.02, 0.08, 0.5]))
def test_forfeiting_never_improves_a_duels_verdict(seed, quitting):
    chance, honest, quitter = random.Random(seed), Duel(100, HostedGame(Game())), Duel(100, HostedGame(Game()))
    sides = [SimpleNamespace(id=1), SimpleNamespace(id=2)]
    strength, is_over = chance.choice([0.35, 0.5, 0.65]), [False, False]
    for number in range(2000):
        won = [chance.random() < strength for _ in range(2)]
        blamed = [1 if not win and chance.random() < quitting else None for win in won]
        for place, (duel, blame) in enumerate(((honest, [None, None]), (quitter, blamed))):
            faults = [(Fault(half, "crash", "", "", "{}"),) if bot else () for half, bot in enumerate(blame)]
            halves = [
                MatchRecord((2, 1) if half == won[half] else (1, 2), None, "", b"", faults[half]) for half in (0, 1)
            ]
            pair = Rotation(Fixture(number, (1, 2), number, 1), tuple(halves), 0, (0, 1))
            is_over[place] = is_over[place] or duel.add(sides, pair)
        if all(is_over):
            break
    assert quitter.outcome == "forfeits" or (quitter.outcome, quitter.wins) == (honest.outcome, honest.wins)


def test_crashing_in_deals_that_go_badly_gives_no_margin(tmp_path):
    store(tmp_path, {"a": 0.5, "b": 0.5}, pairs=0)
    with open_writer(tmp_path) as writer:
        bots, played = writer.bots(), []
        for number in range(15):
            fixture = Fixture(number + 1, (1, 2), number, 1)
            pair = play_pair(writer.settings, fixture, bots, {"a": 0.5, "b": 0.5}, {}, defaultdict(Counter))
            for half in (0, 1):
                leads = [deal.points[half].total - deal.points[1 - half].total for deal in deals_of(pair.matches[half])]
                if lost := [place for place, lead in enumerate(leads, 1) if lead < 0]:
                    pair = given_up(pair, half, half, (10 * lost[0] - 1) / (10 * len(leads) - 1), Rules())
            played.append(pair)
        writer.add(played, {})
    with Results(tmp_path) as results:
        points, margin = results.points().set_index("bot"), results.standings().set_index("bot").margin["a"]
    assert sum(map(lead_of, played)) > 0
    assert max(margin, points.dealer_margin["a"], points.leader_margin["a"], points.total["a"] - points.total["b"]) < 0
