"""What the arena must know of a game, where OpenSpiel's description of it is silent or wrong."""

from typing import Any

_PARTNERSHIPS = {
    ("bridge", 4): (0, 1, 0, 1),
    ("coin_game", 2): (0, 0),
    ("cribbage", 4): (0, 1, 0, 1),
    ("euchre", 4): (0, 1, 0, 1),
    ("lewis_signaling", 2): (0, 0),
    ("python_team_dominoes", 4): (0, 1, 0, 1),
    ("spades", 4): (0, 1, 0, 1),
    ("tiny_bridge_4p", 4): (0, 1, 0, 1),
    ("trade_comm", 2): (0, 0),
}
"""By name and number of players. OpenSpiel has no notion of partners, and just gives them the same return."""
_POINTS_SCALED_TO_ONE = {"skat"}
_SECRET_IN_HISTORY = {"python_hangman"}
"""They claim perfect information, so their information state is the history, which holds the secret."""
_SECRETS_ONLY_FROM_CHANCE = {
    *("kuhn_poker", "leduc_poker", "python_kuhn_poker", "repeated_leduc_poker", "repeated_poker", "universal_poker"),
    *("bridge", "bridge_uncontested_bidding", "oh_hell", "spades", "tiny_bridge_2p", "tiny_bridge_4p"),
    *("crazy_eights", "dou_dizhu", "go_fish", "hanabi", "tiny_hanabi", "python_block_dominoes", "python_team_dominoes"),
    *("bargaining", "liars_dice", "liars_dice_ir", "python_liars_poker"),
}
"""Cards or dice are hidden, but every play is made in the open."""


def sides_of(game: Any) -> tuple[int, ...]:
    """The side of each seat. Seats that always get the same return are one side."""
    players: int = game.num_players()
    if game.get_type().utility.name == "IDENTICAL":
        return (0,) * players
    return _PARTNERSHIPS.get((inner_name(game), players), tuple(range(players)))


def is_constant_sum(game: Any) -> bool:
    return game.get_type().utility.name in ("ZERO_SUM", "CONSTANT_SUM")


def is_only_won_or_lost(game: Any) -> bool:
    """Whether its returns tell who won, and not by how much. A winner may get a point from each loser."""
    returns = game.min_utility(), game.max_utility()
    return returns in ((-1, 1), (0, 1), (-1, game.num_players() - 1)) and inner_name(game) not in _POINTS_SCALED_TO_ONE


def has_chance(game: Any) -> bool:
    """Whether chance plays a part. Chess calls itself deterministic even as Chess960, which draws its start."""
    return bool(game.get_type().chance_mode.name != "DETERMINISTIC" or game.new_initial_state().is_chance_node())


def has_secrets(game: Any) -> bool:
    is_perfect = game.get_type().information.name in ("PERFECT_INFORMATION", "ONE_SHOT")
    return not is_perfect or inner_name(game) in _SECRET_IN_HISTORY


def has_information_state(game: Any) -> bool:
    return game.get_type().provides_information_state_string and inner_name(game) not in _SECRET_IN_HISTORY


def has_public_plays(game: Any) -> bool:
    return not has_secrets(game) or inner_name(game) in _SECRETS_ONLY_FROM_CHANCE


def inner_name(game: Any) -> str:
    """That of the game beneath any transforms, such as euchre in misere(game=euchre())."""
    name, parameters = game.get_type().short_name, game.get_parameters()
    while isinstance(parameters := parameters.get("game"), dict):
        name = parameters["name"]
    return str(name)
