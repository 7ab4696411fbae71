from arena.sdk import run


def play(view):
    hoard = [bytearray(10_000_000) for _ in range(30)]
    print(len(hoard))
    return view.legal[0]


run(play)
