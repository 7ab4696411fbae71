game: auction.py
matches: 6
seed: 5
bots: [random, first.py, wobbly.py]
