"""An agent for Kore. Kaggle and the arena both call the last function in this file."""

import random

from kaggle_environments.envs.kore_fleets.helpers import Board, ShipyardAction

ROUND_TRIPS = ["N4S", "E4W", "S4N", "W4E"]


def agent(observation, configuration):
    """Return an order for each shipyard that should act. A fleet mines the cells on its flight plan."""
    me = Board(observation, configuration).current_player
    for shipyard in me.shipyards:
        if shipyard.ship_count >= 8:
            shipyard.next_action = ShipyardAction.launch_fleet_with_flight_plan(8, random.choice(ROUND_TRIPS))
        elif me.kore >= configuration.spawnCost:
            shipyard.next_action = ShipyardAction.spawn_ships(1)
    return me.next_actions
