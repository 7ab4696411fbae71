"""The published protocol, against what the referee really sends."""

import json
import random
from pathlib import Path

import pytest
from games import ORDINARY
from jsonschema import Draft202012Validator
from manual import PAGES, code_in

from arena.adapters.scopa.steps import reply_line
from arena.scopa import PRESETS, Match, Rules
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = json.loads((DOCS / "protocol.schema.json").read_text())


def _closed(schema):
    """The schema with unknown fields forbidden, so that a field cannot go unpublished."""
    if not isinstance(schema, dict):
        return schema
    return {key: _closed(value) for key, value in schema.items()} | (
        {"additionalProperties": False} if "properties" in schema else {}
    )


def _validator(name):
    return Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": _closed(SCHEMA["$defs"])})


def _lines(rules, forfeit):
    wire, chance = WireMatch(Match(rules, layouts(b"key", rules)), [0, 1, 2, 2**32 - 1]), random.Random(0)
    sent = [wire.hello()]
    while wire.seat >= 0:
        sent.append(wire.turn(1000, 0))
        if forfeit:
            wire.forfeit(wire.seat)
        else:
            wire.reply(reply_line(chance.choice(wire.match.state.legal_plays())))
    return b"".join([*sent, wire.notices(0)]).decode().splitlines()


@pytest.mark.parametrize(
    ("rules", "forfeit"),
    [(rules, False) for rules in (PRESETS["scopa-dassi"], PRESETS["scopone"], *ORDINARY.values(), Rules(players=2))]
    + [(PRESETS["scopone"], True), (ORDINARY["two"], True)],
)
def test_real_messages_fit_the_schema_and_have_no_spaces(rules, forfeit):
    Draft202012Validator.check_schema(SCHEMA)
    lines = _lines(rules._replace(target=1), forfeit)
    for line in lines:
        message = json.loads(line)
        _validator(message["type"]).validate(message)
        assert line == json.dumps(message, separators=(",", ":"))
    assert all(Draft202012Validator(SCHEMA).is_valid(json.loads(line)) for line in (*lines[:3], *lines[-2:]))


def test_the_schema_refuses_what_is_wrong():
    turn = json.loads(_lines(PRESETS["scopone"], True)[2])
    for wrong in ({"legal": []}, {"view": {}}, {"legal": [{"card": "11d", "take": []}]}):
        assert not Draft202012Validator(SCHEMA).is_valid(turn | wrong)
    assert not _validator("turn_reply").is_valid({"take": []})


def test_the_protocol_page_shows_valid_messages_and_every_field_of_the_view():
    page = PAGES["protocol"].read_text()
    messages = [json.loads(block) for block in code_in("protocol", "json")]
    names = [message.get("type", "hello_reply" if "ready" in message else "turn_reply") for message in messages]
    assert set(names) == {"hello", "hello_reply", "match_start", "turn", "turn_reply", "deal_end", "match_end"}
    for name, message in zip(names, messages, strict=True):
        _validator("any_game" if message.get("reason") == "finished" else name).validate(message)
    assert [field for field in SCHEMA["$defs"]["view"]["properties"] if f"| `{field}` |" not in page] == []
