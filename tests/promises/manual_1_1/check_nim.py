from arena.game import check_game

check_game("nim.py", matches=20)  # or the class; raises arena.game.GameError
