import sys
import threading
import time

from arena.sdk import run


def play(view):
    for _ in range(int(sys.argv[1])):
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
    time.sleep(0.03)
    return view.legal[0]


run(play)
