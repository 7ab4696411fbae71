"""The options that tell Scopa's variants apart."""

from typing import NamedTuple


class Rules(NamedTuple):
    """A variant of the game. The defaults are Scopa d'Assi."""

    name: str = "scopa-dassi"
    target: int = 31
    table_cards: int = 0
    ace_sweeps: bool = True
    ace_scopa: bool = False
    ace_takes_itself: bool = False
    ace_takes_only_ace: bool = False
    napula: bool = True

    @property
    def plays_per_deal(self) -> int:
        return 40 - self.table_cards


PRESETS = {
    rules.name: rules
    for rules in (
        Rules(),
        Rules("asso-pigliatutto", ace_scopa=True),
        Rules("scopone-scientifico", target=21, ace_sweeps=False, napula=False),
        Rules("scopone", target=11, table_cards=4, ace_sweeps=False, napula=False),
    )
}
