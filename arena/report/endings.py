"""How a match ended, told to a person who sat in it."""

from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.records import Result
from arena.text import ordinal, score_text


def points_in(score: tuple[float, ...] | None, game: HostedGame) -> tuple[float, ...] | None:
    """None where the score would only repeat the result, as 1 to -1 or 0 to 0 does in chess."""
    is_only_won_or_lost = (game.rules.min_score, game.max_lead) == (-1, 2) and not game.is_ranked_by_score
    return None if is_only_won_or_lost else score


def ending_for(side: int, result: Result, game: HostedGame) -> str:
    """Without a full stop, such as "You win, 31-24" or "You are 2nd of 4, with 17 points"."""
    places = result.places
    score = None if result.reason == FORFEIT and game.side_count != 2 else points_in(result.score, game)
    how = "" if result.reason in (game.storage.usual_reason, FORFEIT) else f" ({result.reason.capitalize()})"
    if game.side_count == 1:
        return f"You score {score[0]:zg}{how}" if score else f"It is over{how}"
    if game.side_count == 2 and game.is_ranked_by_score and score:
        return f"You score {score[side]:zg}, and your rival {score[1 - side]:zg}{how}"
    if game.side_count == 2:
        words = "A draw" if places[0] == places[1] else "You win" if places[side] == 1 else "You lose"
        return f"{words}{how}, {score_text(score[side], score[1 - side])}" if score else f"{words}{how}"
    tie = "tie for" if places.count(places[side]) > 1 else "are"
    return f"You {tie} {ordinal(places[side])} of {len(places)}{how}" + (f", scoring {score[side]:zg}" if score else "")
