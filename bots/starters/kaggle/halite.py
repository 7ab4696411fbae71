"""An agent for Halite. Kaggle and the arena both call the last function in this file."""

import random

from kaggle_environments.envs.halite.helpers import Board, ShipAction, ShipyardAction


def agent(observation, configuration):
    """Return an order for each ship and shipyard that should act. A ship with none mines its cell."""
    board = Board(observation, configuration)
    me = board.current_player
    for ship in me.ships:
        if not me.shipyards:
            ship.next_action = ShipAction.CONVERT
        elif ship.cell.halite < 50:
            ship.next_action = random.choice(ShipAction.moves())
    if me.shipyards and not me.ships:
        me.shipyards[0].next_action = ShipyardAction.SPAWN
    return me.next_actions
