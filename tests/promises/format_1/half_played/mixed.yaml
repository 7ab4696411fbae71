partners: mixed
rules: {preset: scopa-dassi, target: 1}
matches: 8
bots: [random, greedy, expert, entries/gus.zip]
