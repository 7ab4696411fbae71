import sys
import time

from arena.sdk import run


def play(view):
    if view.play <= 4 and view.deal == 1:
        until = time.process_time() + float(sys.argv[1])
        while time.process_time() < until:
            pass
    print(view.bank_ms)
    return view.legal[0]


run(play)
