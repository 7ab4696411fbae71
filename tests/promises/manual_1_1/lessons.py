from arena.api import run
from arena.env import training_data

run(["expert", "greedy"], matches=4, out="results/lessons", chart=False).close()
for data in training_data("results/lessons", bots=["expert"], rows=256):
    print(data.observation.shape, data.mask.shape, data.action[:3], data.outcome[:3])
