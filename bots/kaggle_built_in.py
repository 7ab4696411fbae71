"""One of the agents that come with the game.

It is a Kaggle submission, whose arguments are the game's name and the agent's.
"""

import importlib
import sys

game, name = sys.argv[1:3]
agent = importlib.import_module(f"kaggle_environments.envs.{game}.{game}").agents[name]
