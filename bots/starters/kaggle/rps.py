"""An agent for rock, paper, scissors. Kaggle and the arena both call the last function in this file."""

import random


def agent(observation, configuration):
    """Return 0 for rock, 1 for paper or 2 for scissors. This plays what would have beaten the opponent's last sign."""
    if observation.step == 0:
        return random.randrange(configuration.signs)
    return (observation.lastOpponentAction + 1) % configuration.signs
