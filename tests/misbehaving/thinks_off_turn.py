import hashlib
import threading
import time

from arena.sdk import run


def ponder():
    while time.process_time() < 60:
        hashlib.pbkdf2_hmac("sha256", b"", b"", 10_000)  # without the interpreter's lock


def play(view):
    print(time.process_time())
    return view.legal[0]


threading.Thread(target=ponder, daemon=True).start()
run(play)
