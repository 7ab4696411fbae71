name: stock
rules: {preset: scopa, players: 4}
seed: format-2
matches: 4
bots: [greedy, first.py]
