"""The options that tell Scopa's variants apart."""

from typing import Any, NamedTuple

SMALL_HAND = 3
"""The size of a hand where there is a stock."""
_SWITCHES = ("ace_sweeps", "ace_scopa", "ace_takes_itself", "ace_takes_only_ace", "napula")


class Rules(NamedTuple):
    """A variant of the game. The defaults are Scopa d'Assi.

    >>> partnership = ALL_PRESETS["scopa"]._replace(players=4)
    >>> partnership.has_stock, partnership.cards_per_hand, partnership.plays_per_deal
    (True, 3, 36)
    """

    name: str = "scopa-dassi"
    target: int = 31
    table_cards: int = 0
    ace_sweeps: bool = True
    ace_scopa: bool = False
    ace_takes_itself: bool = False
    ace_takes_only_ace: bool = False
    napula: bool = True
    players: int = 4
    hand_size: int | None = None
    """None deals each seat its whole share at once."""

    @property
    def plays_per_deal(self) -> int:
        return 40 - self.table_cards

    @property
    def cards_per_hand(self) -> int:
        """How many cards a seat is dealt at a time."""
        return self.hand_size or self.plays_per_deal // self.players

    @property
    def has_stock(self) -> bool:
        """Whether some cards are held back, to be dealt when the hands are empty."""
        return self.hand_size is not None and self.hand_size * self.players < self.plays_per_deal

    def options(self) -> dict[str, Any]:
        """The rules as they are sent and stored. `players` and `hand_size` appear only where they change the game.

        >>> "players" in Rules().options(), ALL_PRESETS["scopa"].options()["players"]
        (False, 2)
        """
        options = self._asdict()
        if self.players == 4:
            del options["players"]
        if not self.has_stock:
            del options["hand_size"]
        return options

    def check(self) -> None:
        """Raise `ValueError`, naming the options, unless these rules can be played.

        >>> Rules(players=3).check()
        Traceback (most recent call last):
        ValueError: players must be 2 or 4, not 3
        """
        if not _is_whole(self.target) or self.target < 1:
            raise ValueError(f"target must be a whole number, at least 1, not {self.target!r}")
        if not _is_whole(self.table_cards) or self.table_cards not in (0, 4):
            raise ValueError(f"table_cards must be 0 or 4, not {self.table_cards!r}")
        if not _is_whole(self.players) or self.players not in (2, 4):
            raise ValueError(f"players must be 2 or 4, not {self.players!r}")
        for name in _SWITCHES:
            if getattr(self, name) not in (True, False):
                raise ValueError(f"{name} must be true or false, not {getattr(self, name)!r}")
        if self.hand_size is not None:
            self._check_hand_size(self.hand_size)

    def _check_hand_size(self, size: int) -> None:
        share = self.plays_per_deal // self.players
        setting = f"players {self.players} and table_cards {self.table_cards}"
        if not _is_whole(size) or size not in (SMALL_HAND, share):
            raise ValueError(
                f"hand_size must be {SMALL_HAND} or the whole share, which is {share} with {setting}, not {size!r}"
            )
        if share % size:
            raise ValueError(
                f"hand_size {size} with {setting} does not use up the deck evenly: "
                "set table_cards to 4, or leave hand_size out"
            )


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


PRESETS = {
    rules.name: rules
    for rules in (
        Rules(),
        Rules("asso-pigliatutto", ace_scopa=True),
        Rules("scopone-scientifico", target=21, ace_sweeps=False, napula=False),
        Rules("scopone", target=11, table_cards=4, ace_sweeps=False, napula=False),
    )
}
"""The presets for four players who are dealt every card at once, by name."""

ALL_PRESETS = PRESETS | {"scopa": PRESETS["scopone"]._replace(name="scopa", players=2, hand_size=SMALL_HAND)}
"""Every preset by name: those of `PRESETS`, and `scopa` for two players with a stock."""
