import os
import signal

from arena.sdk import run


def play(view):
    os.kill(os.getpid(), signal.SIGSTOP)
    return view.legal[0]


run(play)
