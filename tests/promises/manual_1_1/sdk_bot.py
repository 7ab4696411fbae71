from arena.sdk import Play, View, run


def play(view: View) -> Play:
    return max(view.legal, key=lambda option: len(view.outcome(option).taken))


if __name__ == "__main__":
    run(play)
