"""An agent for ConnectX. Kaggle and the arena both call the last function in this file."""

import random


def agent(observation, configuration):
    """Return a column. `observation.board` lists the cells by rows from the top: 0 is empty, 1 and 2 are marks."""
    columns = [column for column in range(configuration.columns) if observation.board[column] == 0]
    return random.choice(columns)
