"""A person at the table with three bots."""

import secrets
import sys

from arena.entrants.sources import Source
from arena.entrants.workspace import Workspace, choose_confinement
from arena.games.scopa.local_seats import MixedMatch
from arena.games.scopa.steps import Step
from arena.games.scopa.words import deal_summary, long_names, play_words, show
from arena.referee.limits import Limits
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool
from arena.report.faults import fault_details
from arena.scopa import GameState, Match, Play, Rules
from arena.scopa.cards import SUIT_NAMES
from arena.scopa.dealing import layouts
from arena.scopa.wire import hello_line
from arena.store.seeds import bot_seeds
from arena.text import count, one_line

# The person is seated last, so that a bot that fails to start is blamed in its own seat.
_PERSON, _PARTNER = 3, 1
_WHO = ("Right", "Partner", "Left", "You")
_TEAMS = ("them", "us")


def play_with_bots(
    partner: Source, opponent: Source, rules: Rules, limits: Limits, seed: str | None, *, trust_bots: bool
) -> None:
    key = seed.encode() if seed else secrets.token_bytes(16)
    with Workspace(confined=choose_confinement([partner, opponent], trust_bots=trust_bots)) as workspace:
        entrants = [workspace.enter(source) for source in (opponent, partner)]
        programs = {
            team: workspace.prepare(entrant, limits, hello_line(rules)) for team, entrant in enumerate(entrants)
        }
        pool = ProcessPool(workspace.launcher, programs, limits, spare_memory=0)
        show(f"You and {entrants[1].name} against two of {entrants[0].name}: {rules.name}, first to {rules.target}.")
        show("The suits are denari (coins), coppe (cups), spade (swords) and bastoni (clubs).")
        match = Match(rules, layouts(key, rules))
        game = MixedMatch(match, bot_seeds(key, 0), (0, 1, 2), _ask_person, lambda step: _tell(step, rules))
        fault = referee_match(game, lambda seat: pool.process(seat % 2, _PARTNER if seat == _PERSON else seat), limits)
        pool.empty()
    if fault:
        show(f"\n{_WHO[fault.seat]} ({entrants[fault.seat % 2].name}) forfeits ({fault.kind}): {fault.message}")
        show(fault_details(fault, game.last_reply))
    elif match.reason == "forfeit":
        show("\nYou left the table.")
        return
    how = " by a Napoleone" if match.reason == "napoleone" else ""
    show(f"\nYou {'win' if match.winner == _PERSON % 2 else 'lose'}{how}, {match.score[1]}-{match.score[0]}.")


def _tell(step: Step, rules: Rules) -> None:
    before = step.before
    if before.play == 1 and before.seat != _PERSON:
        show(_deal_title(before.deal, before.dealer))
    words = play_words(step, long_names)
    show(f"  {_WHO[before.seat]} {words.replace('ays ', 'ay ', 1) if before.seat == _PERSON else words}")
    if step.points:
        show(f"\n{deal_summary(step, _TEAMS, rules, long_names)}")


def _deal_title(deal: int, dealer: int) -> str:
    return f"\nDeal {deal}. Dealer: {_WHO[dealer]}."


def _standing(state: GameState, team: int) -> str:
    stats = state.stats[team]
    taken = [count(stats.cards, "card"), count(stats.coins, "coin"), count(state.scope[team], "scopa", "scope")]
    return f"{count(state.score[team], 'point')}; this deal {', '.join(taken + ['the settebello'] * stats.settebello)}"


def _ask_person(state: GameState) -> Play | None:
    """None if they leave."""
    if not state.moves:
        show(_deal_title(state.deal, state.dealer))
    legal, view = state.legal_plays(), state.view()
    show(f"\nUs:    {_standing(state, 1)}\nThem:  {_standing(state, 0)}\nTable: {long_names(state.table) or 'empty'}")
    for number, play in enumerate(legal, 1):
        action = f"takes {long_names(play.take)}" if play.take else ""
        show(f"{number:4}) {long_names([play.card]):11} {action}{': scopa!' * view.outcome(play).scopa}".rstrip())
    while True:
        print(f"Your play (its number, a card such as {legal[0].card}, or q to leave): ", end="", flush=True)
        line = sys.stdin.buffer.readline().decode(errors="replace")
        typed = line.strip().lower()
        if not line or typed in ("q", "quit", "exit"):
            return None
        choices = _matching(typed, legal)
        if len(choices) == 1:
            show("" if sys.stdin.isatty() else f"{typed}\n")
            return choices[0]
        if choices:
            show(f"That card can take in {len(choices)} ways: type the number of one.")
        else:
            show(f"'{one_line(typed, 30)}' is none of these plays.")


def _matching(typed: str, legal: list[Play]) -> list[Play]:
    if not typed:
        return legal if len(legal) == 1 else []
    return [
        play
        for number, play in enumerate(legal, 1)
        if typed.replace(" ", "") in (str(number), play.card, f"{play.card.rank}{SUIT_NAMES[play.card.suit]}")
    ]
