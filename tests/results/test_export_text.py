"""The export is put together from pieces of text, and must say just what encoding its objects and rows would."""

import json
import random

import pytest
from games import any_rules
from hypothesis import given, settings
from hypothesis import strategies as st
from stored import store

from arena.adapters.scopa.export_text import deals_json
from arena.adapters.scopa.packing import pack_deals, unpack_deals
from arena.report.csv_format import csv_text
from arena.report.data_formats import print_csv
from arena.results import Results
from arena.scopa import ALL_PRESETS, Match
from arena.scopa.dealing import layouts


def deal_fields(deal):
    layout = deal.layout
    redeals = {"redeals": [[hand.names() for hand in hands] for hands in layout.redeals]} if layout.redeals else {}
    return {
        "dealer": layout.dealer,
        "hands": [hand.names() for hand in layout.hands],
        **redeals,
        "table": layout.table.names(),
        "plays": [played.fields() for played in deal.plays],
        "points": deal.points and [points._asdict() for points in deal.points],
    }


@settings(max_examples=25)
@given(st.integers(0, 10**6), any_rules, st.integers(0, 80))
def test_a_match_as_json_even_if_it_was_cut_short(seed, rules, plays):
    match = Match(rules._replace(target=100), layouts(b"%d" % seed, rules))
    for _ in range(plays):
        match.state.play(random.Random(seed).choice(match.state.legal_plays()))
        if match.state.is_over:
            match.end_deal()
    packed = pack_deals([*match.deals, match.deal_so_far])
    expected = list(map(deal_fields, unpack_deals(packed, rules)))
    assert deals_json(packed, rules).decode() == json.dumps(expected, separators=(",", ":"))


@pytest.mark.parametrize("preset", ["scopa-dassi", "scopone", "scopa"])
def test_the_tables_of_deals_and_plays_as_csv(preset, tmp_path, capsysbinary):
    skills = {'=a "quoted", name': 0.5, "Zoë": 0.5}
    store(tmp_path, skills, pairs=3, faults={"Zoë": 0.3}, rules=ALL_PRESETS[preset])
    with Results(tmp_path) as results:
        for name in ("deals", "plays"):
            print_csv(results, name)
            table = results.table(name)
            assert capsysbinary.readouterr().out.decode() == csv_text([table.columns, *table.rows])
