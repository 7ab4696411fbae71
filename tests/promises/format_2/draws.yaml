name: draws
game: noughts.py
seed: format-2
matches: 20
bots: [random, first.py]
