rules: {preset: scopa-dassi, target: 1}
matches: 8
bots: [random, greedy, expert, ismcts --iterations 20, champion --iterations 20, entries/*]
