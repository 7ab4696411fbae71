from arena.sdk import run


def play(view):
    if view.play > 4:
        raise RuntimeError("no idea what to play")
    return view.legal[0]


run(play)
