import gymnasium

scopa = gymnasium.make("arena.env:Scopa-v0", partner="greedy", opponents="expert")
observation, info = scopa.reset(seed=1)
terminated = False
while not terminated:
    action = scopa.action_space.sample(info["action_mask"])
    observation, reward, terminated, truncated, info = scopa.step(action)
print("The deal's margin was", reward)
