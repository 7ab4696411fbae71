# Single elimination, seeded in the order listed. Level wins go to the points scored, then to the better seed.
format: knockout
matches: 20              # per meeting
bots:
  - {bot: champion, args: [--think, 2ms]}
  - expert
  - greedy
  - random
  - ../bots/submitted/*
