import threading

import numpy as np

from arena.sdk import run


def play(view):
    thread = threading.Thread(target=lambda: print(np.linalg.det(np.eye(3) * 2).round()))
    thread.start()
    thread.join()
    return view.legal[0]


run(play)
