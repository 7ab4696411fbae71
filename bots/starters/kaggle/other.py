"""An agent for a game of Kaggle. Kaggle and the arena both call the last function in this file."""


def agent(observation, configuration):
    """Return an action, as the game's page on Kaggle describes it. Returning nothing makes the default action."""
    if observation.step == 0:
        print(observation, configuration)  # this goes to the bot's log
