import sys
import time

from arena.sdk import run


def play(view):
    until = time.process_time() + float(sys.argv[1])
    while time.process_time() < until:
        pass
    return view.legal[0]


run(play)
