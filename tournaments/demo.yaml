# A tournament of the house bots in a few seconds, for `make demo`: short matches, and searches cut short.
name: demo
rules: {preset: scopa-dassi, target: 11}
matches: 12
bots:
  - random
  - greedy
  - expert
  - {bot: ismcts, args: [--think, 10ms]}
  - {bot: champion, args: [--think, 5ms]}
