"""Saying why a play was made."""

import json

_LONGEST = 4001  # one more than the referee keeps, so that it marks the cut
_MOST_FIELDS = 32

pending: dict[str, object] = {}
"""What goes out with the next reply."""


def note(text: object = None, /, **fields: object) -> None:
    """Attach a text, or named values such as `eval=1.5`, to the play that is being chosen. Replays show them beside it.

    A second call during the same play adds its fields, and replaces those of the same name.
    """
    if text is not None:
        pending["text"] = text
    pending.update(fields)


def with_note(reply: bytes) -> bytes:
    """The reply with the pending note, which is cut short here, or the referee might refuse so long a line."""
    fields, room = {}, _LONGEST
    for name, value in list(pending.items())[:_MOST_FIELDS]:
        if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # one of NumPy's or PyTorch's numbers
            value = value.item()
        is_number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63)
        if value is not None and not is_number:
            value = str(value)[: room + 1]
            room = max(room - len(value), 0)
        fields[name[:40]] = value
    pending.clear()
    return b'%b,"note":%b}\n' % (reply[:-2], json.dumps(fields).encode())
