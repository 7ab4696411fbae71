import os

from arena.sdk import run


def play(view):
    os.abort()
    return view.legal[0]


run(play)
