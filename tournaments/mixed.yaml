# Four different bots at each table, each rated on its own.
partners: mixed
rules: scopone
matches: 20              # per table
bots:
  - random
  - greedy
  - expert
  - {bot: champion, args: [--think, 2ms]}
  - ../bots/submitted/*
