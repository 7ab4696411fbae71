format: knockout
rules: scopone
matches: 2
limits: {move_time: 2s, time_bank: 500ms}
bots:
  - {name: last, bot: plain.py, args: [last]}
  - {name: first, bot: plain.py, args: [first]}
  - {name: twin, bot: plain.py, args: [first]}
