"""Real results databases, played in this process: the deals follow from the seed and every play is legal.

    store(folder, {"strong": 1.0, "fair": 0.5, "weak": 0.0}, pairs=10, faults={"weak": 0.1})

A bot is a name and a skill: how often it makes the largest capture instead of a random play.
"""

import random
from collections import Counter, defaultdict
from itertools import combinations

from arena.adapters.scopa.packing import pack_deals, unpack_deals
from arena.referee.faults import Fault
from arena.scopa import Match, Rules
from arena.scopa.captures import takes
from arena.scopa.cards import COIN_BITS, numbers_in
from arena.scopa.dealing import layouts
from arena.store.records import Fixture, MatchRecord, Rotation, Settings, seating
from arena.store.seeds import rotation_key
from arena.store.writer import Entry, open_writer

SEED = "5ec2e75eed0ff1c1a1"
SOURCES = "/home/organiser/entries"
FAULTS = {"illegal": "played 6c taking 4d 2s, but must take 6b", "timeout": "thought for 1.3 s; the limit is 1 s"}


def store(
    folder, skills, *, pairs=5, lineups=None, faults=None, versions=None, benched=None, meetings=None, **settings
):
    """Play `pairs` rounds of `lineups` (two or four names each; by default a round robin) into `folder`.

    `faults` is each bot's chance of forfeiting a match, `benched` its reason, and `versions` its version.
    `meetings` makes the list of `Meeting`s from a dictionary of the bots' ids. Other keywords go to `Settings`.
    Calling it again plays only what is missing. Returns the bots' records by name.
    """
    settings["rules"] = settings.get("rules", Rules()).options()
    settings = Settings(**{"name": "test", "seed": SEED, "protection": "sandbox", "matches": 2 * pairs} | settings)
    entries = [Entry(name, (versions or {}).get(name, "0123456789ab"), f"{SOURCES}/{name}.py", ()) for name in skills]
    lineups = [tuple(names) for names in (combinations(skills, 2) if lineups is None else lineups)]
    with open_writer(folder) as writer:
        bots = {bot.name: bot for bot in writer.begin(settings, entries, new_schedule=True)}
        first = writer.read().first_rotation
        played, times, met = [], defaultdict(Counter), Counter()
        for round_number in range(1, pairs + 1):
            for names in lineups:
                lineup = tuple(bots[name] for name in names)
                fixture = Fixture(first + len(played), tuple(b.id for b in lineup), met[names], round_number)
                met[names] += 1
                if writer.find(fixture.lineup, fixture.number) is None:
                    played.append(play_pair(settings, fixture, lineup, skills, faults or {}, times))
        writer.add(played, times)
        for name, reason in (benched or {}).items():
            writer.bench(bots[name].id, "unplayable", reason, first + len(played))
        if meetings:
            writer.save_meetings(meetings({name: bot.id for name, bot in bots.items()}))
    return bots


def play_pair(settings, fixture, lineup, skills, faults, times):
    key = rotation_key(settings.seed, lineup, fixture.number)
    chance = random.Random(key)
    rules, sides = Rules(**settings.rules), settings.game.sides
    halves = [_play(rules, key, seating(lineup, half, sides), skills, faults, times, chance) for half in (0, 1)]
    return Rotation(fixture, tuple(halves), sum(bool(deal.points) for half in halves for deal in deals_of(half, rules)))


def deals_of(match, rules=None):
    return unpack_deals(match.packed, rules or Rules())


def _play(rules: Rules, key, seats, skills, faults, times, chance):
    match, fault = Match(rules, layouts(key, rules)), None
    failing = [seat for seat, bot in enumerate(seats) if chance.random() < faults.get(bot.name, 0) / seats.count(bot)]
    failing += [seat for seat, bot in enumerate(seats) if faults.get(bot.name) == 1]
    patience = chance.randrange(30)
    while match.winner is None:
        state = match.state
        bot = seats[state.seat]
        patience -= 1
        if patience < 0 and state.seat in failing:
            kind = chance.choice(list(FAULTS))
            fault = Fault(state.seat, kind, FAULTS[kind], f'File "{SOURCES}/{bot.name}.py", line 3', '{"type":"turn"}')
            match.forfeit(state.seat)
            break
        hand = numbers_in(state.hand_bits[state.seat])
        if chance.random() < skills[bot.name]:
            legal = [(card, take) for card in hand for take in takes(state.table_bits, card, rules)]
            state.apply(*max(legal, key=lambda play: _worth(*play, state.table_bits)))
        else:
            card = chance.choice(hand)
            state.apply(card, chance.choice(takes(state.table_bits, card, rules)))
        times[bot.id][int(1 + 20 * skills[bot.name]) << 14 + int(chance.expovariate(1.5))] += 1
        if state.is_over:
            match.end_deal()
    places = (2, 1) if match.winner else (1, 2)
    return MatchRecord(places, match.score, match.reason, pack_deals(match.deals), (fault,) if fault else ())


def _worth(card, take, table):
    won = take | 1 << card if take else 0
    return won.bit_count() + 2 * (won & COIN_BITS).bit_count() + 10 * (take == table != 0)
