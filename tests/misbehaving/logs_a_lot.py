import sys

from arena.sdk import run


def play(view):
    sys.stderr.write(f"play {view.play} begins " + "x" * int(sys.argv[1]) + f" play {view.play} ends\n")
    return view.legal[0]


run(play)
