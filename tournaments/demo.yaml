# A tournament of the house bots in a few seconds, for `make demo`: short matches, and searches cut short.
name: demo
rules: {preset: scopa-dassi, target: 11}
matches: 20
bots:
  - random
  - greedy
  - expert
  - {bot: ismcts, args: [--iterations, 200, --think, 3ms]}
  - {bot: champion, args: [--think, 1ms]}
