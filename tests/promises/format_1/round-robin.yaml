rules: {preset: scopa-dassi, target: 11}
matches: 4
bots:
  - {name: Niccolò, bot: plain.py, args: [last]}
  - {name: first, bot: plain.py, args: [first]}
  - {name: flaky, bot: plain.py, args: [flaky]}
  - {name: broken, bot: plain.py, args: [broken]}
