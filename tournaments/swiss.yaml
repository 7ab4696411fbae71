# Each round pairs bots with like scores. The first round sets the list's top half against its bottom half.
format: swiss
rounds: 3
matches: 10              # per meeting
bots:
  - {bot: champion, args: [--think, 2ms]}
  - expert
  - greedy
  - random
  - ../bots/submitted/*
