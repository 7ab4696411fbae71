import sys
import time

from arena.sdk import run


def play(view):
    time.sleep(float(sys.argv[1]))
    return view.legal[0]


run(play)
