"""An agent for Hungry Geese. Kaggle and the arena both call the last function in this file."""

import random

from kaggle_environments.envs.hungry_geese.hungry_geese import Action, translate

last_move = None  # the file is loaded anew for each match


def agent(observation, configuration):
    """Return a direction. Each of `observation.geese` lists its cells, head first. Turning back is fatal."""
    global last_move
    head = observation.geese[observation.index][0]
    taken = {cell for goose in observation.geese for cell in goose}

    def rate(move):
        cell = translate(head, move, configuration.columns, configuration.rows)
        return move.opposite() != last_move, cell not in taken, cell in observation.food, random.random()

    last_move = max(Action, key=rate)
    return last_move.name
