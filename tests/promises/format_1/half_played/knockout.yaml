format: knockout
rules: {preset: scopa-dassi, target: 1}
matches: 4
bots: [entries/*, random, greedy, expert]
