"""Scopa's house bots, weakest first. tests/promises/ pins the play that each version stands for."""

from arena.game.house import BOTS_FOLDER, HouseBot

_RULE_BASED = "dd655f68e8179016fb42899e95005e42fd5c07c05c9481d980fedaa4a4207007"
_SEARCHING = "ef31c8e902286185b117840734dd4f5fc0002f56bcca3b4e74cf827b184a6ba6"

HOUSE_BOTS = {
    # A random.py would shadow the standard library's.
    "random": HouseBot(BOTS_FOLDER / "random_bot.py", 1, ("76203e8e61439d0dea975653f05cb943", _RULE_BASED)),
    "greedy": HouseBot(BOTS_FOLDER / "greedy.py", 1, ("59bd2e4b1a47a41a1cb6ec84463b6ce8", _RULE_BASED)),
    "expert": HouseBot(BOTS_FOLDER / "expert.py", 1, ("b03f72e4b7afaff5e1366d749d88e632", _RULE_BASED)),
    "ismcts": HouseBot(BOTS_FOLDER / "ismcts.py", 1, ("beb25af5107cbd18c52b2037a5eb470e", _SEARCHING)),
    "champion": HouseBot(BOTS_FOLDER / "champion.py", 2, ("champion", "2")),
}
