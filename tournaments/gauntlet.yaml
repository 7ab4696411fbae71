# The challengers meet each bot of the field, and nobody else meets.
format: gauntlet
challengers: [expert]    # names from `bots`; without this key, the first bot
matches: 20
bots:
  - expert
  - random
  - greedy
  - {bot: champion, args: [--think, 2ms]}
  - ../bots/submitted/*
