"""A person at the table with bots."""

import secrets

from arena.entrants.sources import find_bot, for_game
from arena.entrants.workspace import Workspace, choose_confinement
from arena.errors import InputError
from arena.game import Game
from arena.game.errors import watching_for_hangs
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool
from arena.replay.screen import check_seat, show
from arena.report.faults import fault_details
from arena.text import score_text
from arena.tournament.config import Config


def play_with_bots(
    config: Config, partner: str | None, opponent: str | None, seat: int | None, *, trust_bots: bool
) -> None:
    """By default the person sits last, with the strongest of the quick house bots."""
    game, usual = config.game.with_opening(0), config.game.quick_house_bots[-1]
    check_seat(seat, game)
    person = len(game.sides) - 1 if seat is None else seat
    own_side = game.sides[person]
    has_partner = game.sides.count(own_side) > 1
    if partner and not has_partner:
        raise InputError(f"there are no partners in {game.description()}: leave out --partner")
    references = {1 - own_side: opponent or usual} | ({own_side: partner or usual} if has_partner else {})
    sources = {side: for_game(find_bot(reference), game) for side, reference in references.items()}
    key = config.seed.encode() if config.seed else secrets.token_bytes(16)
    with (
        Workspace(confined=choose_confinement(sources.values(), trust_bots=trust_bots)) as workspace,
        watching_for_hangs(),
    ):
        entrants = {side: workspace.enter(source) for side, source in sources.items()}
        programs = {side: workspace.prepare(each, config.limits, game.hello()) for side, each in entrants.items()}
        names = ["You" if each == person else entrants[side].name for each, side in enumerate(game.sides)]
        team = f"You and {entrants[own_side].name}" if has_partner else "You"
        show(f"{team} against {entrants[1 - own_side].name}: {game.description()}.", game)
        pool = ProcessPool(workspace.launcher, programs, config.limits, spare_memory=0)
        seats, session = game.person_seat(key, person, names)
        fault = referee_match(
            seats.begin(), seats.bot_seats, lambda each: pool.process(game.sides[each], each), config.limits
        )
        pool.empty()
    winner, score, reason, *_ = game.result_of(session)
    if fault:
        show(f"\n{names[fault.seat]} (seat {fault.seat}) forfeits ({fault.kind}): {fault.message}", game)
        show(fault_details(fault, game, seats.last_reply), game)
    elif reason == "forfeit":
        show("\nYou left the table.", game)
        return
    show(f"\n{_ending(game, winner, score[:: -1 if own_side else 1], reason, own_side)}", game)


def _ending(game: Game, winner: int | None, score: tuple[float, ...], reason: str, own_side: int) -> str:
    result = "A draw" if winner is None else "You win" if winner == own_side else "You lose"
    how = "" if reason in (game.usual_reason, "forfeit") else f" ({reason.capitalize()})"
    return f"{result}{how}, {score_text(*score)}." if game.has_points else f"{result}{how}."
