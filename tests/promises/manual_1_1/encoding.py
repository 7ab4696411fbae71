from arena.env import ACTIONS, FIELDS, action_of, encode, play_of
from arena.sdk import position

view = position(hand="7d 9b", table="1c 3c 4s 6b")
observation, mask = encode(view)
print(observation[FIELDS["table_ranks"]])
for action in mask.nonzero()[0]:
    play = play_of(view, action)
    print(action, ACTIONS[action], play)
    assert action_of(view, play) == action
