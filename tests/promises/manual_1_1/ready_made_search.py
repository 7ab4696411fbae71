from arena.sdk import position
from arena.search import best_play, rate_plays

view = position(hand="7d 9b", table="3c 4s")
print(best_play(view, think=0.02, version=2))
print(rate_plays(view, version=2))
