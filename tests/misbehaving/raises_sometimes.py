from arena.sdk import run


def play(view):
    if view.play == 8 and "7d" in view.hand:
        raise RuntimeError("one in many")
    return view.legal[0]


run(play)
