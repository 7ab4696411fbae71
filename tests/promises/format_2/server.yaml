name: server
bots: [random, greedy]
rules: {target: 6}
matches: 4
precision: 1000
jobs: 1
