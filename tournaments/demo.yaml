# The ladder of house bots, with the search bots cut short so that it takes seconds: `make demo`.
name: demo
matches: 10
limits: {move_time: 1s}
bots:
  - random
  - greedy
  - expert
  - {bot: ismcts, args: [--iterations, 1000]}
  - {bot: champion, args: [--think, 3ms]}
