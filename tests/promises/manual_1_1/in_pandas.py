from arena.results import Results

with Results("results/three", anchor=("greedy", 1500)) as results:
    print(results.head_to_head().pivot(index="bot", columns="opponent", values="win_rate"))

    # How often does each bot's play hand the next player a scopa?
    plays = results.plays().query("rated")
    plays["gave_scopa"] = plays.groupby(["match", "deal"]).scopa.shift(-1, fill_value=False)
    print(plays.groupby("bot").gave_scopa.mean().round(3))
