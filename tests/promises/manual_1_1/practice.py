from arena.sdk import Play, View, run


def play(view: View) -> Play:
    return max(view.legal, key=lambda option: len(view.outcome(option).taken))


if __name__ == "__main__":
    run(play)


from arena.sdk import Bot, run


class Moody(Bot):
    def __init__(self):
        self.behind = False

    def play(self, view):
        return self.random.choice(view.legal) if self.behind else play(view)

    def deal_end(self, points, score):
        self.behind = score[self.seat % 2] < max(score)


if __name__ == "__main__":
    run(Moody)


from arena.sdk import Play, play_match, position

assert play(position(table="3c 4s", hand="7d 9b")) == Play.of("7d", "3c 4s")

match = play_match(play, Moody, seed=1)
print(match.winner, match.score, match.deals[0].plays[:4])
