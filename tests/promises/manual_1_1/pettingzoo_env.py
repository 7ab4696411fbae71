from arena.env import env

scopa = env(rules="scopone", bots={1: "greedy", 3: lambda view: view.legal[0]})
scopa.reset(seed=1)
for agent in scopa.agent_iter():
    seen, reward, terminated, truncated, info = scopa.last()
    if terminated:
        print(agent, "earned", reward)
    scopa.step(None if terminated else scopa.action_space(agent).sample(seen["action_mask"]))
