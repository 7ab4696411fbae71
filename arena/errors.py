"""The two failures that end a command with a message instead of a traceback."""


class InputError(Exception):
    """The user's file, flag or folder is wrong. Exit status 2."""


class HostError(Exception):
    """The machine failed or lacks something; never a bot's loss. Exit status 1."""
