partners: mixed
rules: {preset: asso-pigliatutto, target: 1}
matches: 2
bots:
  - {name: a, bot: plain.py, args: [last]}
  - {name: b, bot: plain.py, args: [first]}
  - {name: c, bot: plain.py, args: [first]}
  - {name: d, bot: plain.py, args: [last]}
  - {name: e, bot: plain.py, args: [first]}
