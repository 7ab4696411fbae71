import numpy as np

from arena.env import Batch

generator = np.random.default_rng(1)
batch = Batch(1024, rules="scopa-dassi", seed=1)
observation, mask, seat = batch.reset()
for _ in range(40):
    scores = generator.random(mask.shape)  # a policy's output would go here
    observation, mask, seat, reward, done = batch.step(np.where(mask, scores, -np.inf).argmax(axis=1))
print(done.sum(), "deals ended, with a mean margin for seat 0 of", reward[:, 0].mean())
