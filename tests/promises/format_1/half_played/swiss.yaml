format: swiss
rules: {preset: scopa-dassi, target: 1}
matches: 4
rounds: 4
bots: [random, greedy, expert, ismcts --iterations 20, entries/*]
