"""A person at the table with bots."""

import secrets

from arena.entrants.sources import find_bot, for_game
from arena.entrants.workspace import Workspace, choose_confinement
from arena.errors import InputError
from arena.game.errors import watching_for_hangs
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool
from arena.replay.screen import check_seat, show
from arena.report.endings import ending_for
from arena.report.faults import fault_details
from arena.tournament.config import Config


def play_with_bots(
    config: Config, partner: str | None, opponent: str | None, seat: int | None, *, trust_bots: bool
) -> None:
    """Play one match at the terminal. By default the person sits last, with the strongest quick house bot."""
    game, usual = config.game.with_opening(0), config.game.parts.quick_house_bots[-1]
    check_seat(seat, game)
    person = len(game.sides) - 1 if seat is None else seat
    own_side = game.sides[person]
    has_partner = game.sides.count(own_side) > 1
    if partner and not has_partner:
        raise InputError(f"there are no partners in {game.description()}: leave out --partner")
    rivals = [side for side in range(game.side_count) if side != own_side]
    if opponent and not rivals:
        raise InputError(f"{game.description()} is played alone: leave out --against")
    references = dict.fromkeys(rivals, opponent or usual)
    if has_partner:
        references[own_side] = partner or usual
    sources = {side: for_game(find_bot(reference, game=game), game) for side, reference in references.items()}
    key = config.seed.encode() if config.seed else secrets.token_bytes(16)
    with (
        Workspace(
            confined=choose_confinement(sources.values(), trust_bots=trust_bots), runner=game.parts.runner
        ) as workspace,
        watching_for_hangs(),
    ):
        entrants = {
            side: workspace.enter(source, max_size=config.limits.entry_size) for side, source in sources.items()
        }
        programs = {side: workspace.prepare(each, config.limits, game.hello()) for side, each in entrants.items()}
        names = ["You" if each == person else entrants[side].name for each, side in enumerate(game.sides)]
        team = f"You and {entrants[own_side].name}" if has_partner else "You"
        copies = f"{len(rivals)} copies of " if len(rivals) > 1 else ""
        against = f" against {copies}{entrants[rivals[0]].name}" if rivals else ""
        show(f"{team}{against}: {game.description()}.", game)
        pool = ProcessPool(workspace.launcher, programs, config.limits, spare_memory=0)
        seats, session = game.display.person_seat(key, person, names)
        try:
            faults = referee_match(seats.begin(), seats.bot_seats, lambda each: pool.process(game.sides[each], each))
            result = game.storage.result_of(session)
        finally:
            game.storage.close_session(session)
        pool.empty()
    for fault in faults:
        show(f"\n{names[fault.seat]} (seat {fault.seat}) forfeits ({fault.kind}): {fault.message}", game)
        show(fault_details(fault, game, seats.faulty_replies[fault.seat]), game)
    show("\nYou left the table." if seats.has_left else f"\n{ending_for(own_side, result, game)}.", game)
