"""What an organiser allows one bot beyond the others."""

from msgspec import Struct
from msgspec.structs import replace

from arena.referee.limits import ADMISSION, Limits, show_limit


class Grant(Struct, frozen=True, omit_defaults=True):
    """It comes from the organiser's file or call. A stored one only tells how a bot played, and allows nothing."""

    trusted: bool = False
    """It runs without the sandbox, and is believed when it says that its service failed."""
    env: tuple[str, ...] = ()
    """The names of the environment variables that it gets. Their values are read where its process is started."""
    limits: tuple[tuple[str, int | float], ...] = ()
    """Its own, by name."""

    def __post_init__(self) -> None:
        if not dict(self.limits).keys() <= set(Limits.__struct_fields__):
            raise ValueError("a bot has an unknown limit")

    def applied_to(self, limits: Limits) -> Limits:
        return replace(limits, **dict(self.limits))

    def plays_like(self, other: "Grant") -> bool:
        """Whether matches that were played under the two may count together."""
        changed = dict(set(self.limits) ^ set(other.limits))
        return (self.trusted, self.env) == (other.trusted, other.env) and changed.keys() <= set(ADMISSION)

    @property
    def limits_in_words(self) -> str:
        return ", ".join(f"{name} {show_limit(name, value)}" for name, value in self.limits)

    @property
    def needs_own_launcher(self) -> bool:
        """A supervisor handles the environment of all that it starts, so a bot with secrets shares none."""
        return self.trusted or bool(self.env)


NO_GRANT = Grant()
