# Everyone meets everyone. Run it again after a late entry, and only the missing matches are played.
format: round-robin
rules: scopa-dassi       # or, with changes: {preset: scopa-dassi, target: 21}
matches: 20              # per pairing, played as 10 mirrored pairs
limits: {move_time: 1s, start_time: 10s, memory: 512MB}
bots:                    # paths and patterns are relative to this file
  - random
  - greedy
  - expert
  - {bot: champion, args: [--think, 2ms]}
  - ../bots/submitted/*
