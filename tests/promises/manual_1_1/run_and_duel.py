from arena.api import duel, run

with run(["greedy", "random"], matches=20, out="results/try") as results:
    print(results.standings()[["bot", "elo", "wins"]])

verdict = duel("expert", "random", move_time="200ms")
print(verdict["verdict"], verdict["elo"])
