import signal
import time

from arena.sdk import run


def play(view):
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    print("spinning")
    until = time.process_time() + 60
    while time.process_time() < until:
        pass
    return view.legal[0]


run(play)
