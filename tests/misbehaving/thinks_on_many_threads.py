import threading
import time

from arena.sdk import run


def think():
    until = time.thread_time() + 0.06
    while time.thread_time() < until:
        pass


def play(view):
    threads = [threading.Thread(target=think) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return view.legal[0]


run(play)
