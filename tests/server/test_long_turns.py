"""A live ladder of a game whose turns do not fit into a pipe at once."""

import pytest
from commands import wait_for
from serving import Server, bot
from small_games import nim

CONTEST = "game: nim.py\nrules: short\nbots: [random]\nmatches: 2\nprecision: 1000\njobs: 1\n"


@pytest.mark.slow
def test_an_upload_is_checked_and_rated_and_a_person_plays_it(tmp_path):
    nim(tmp_path, '{"sticks": self.sticks}', '{"map": "." * 200_000}')
    server = Server(tmp_path, CONTEST)
    try:
        ada = server.newcomer("Ada")
        ada.enter(bot("assert len(message['view']['map']) == 200_000"))
        wait_for(lambda: server.standings().get("Ada", {}).get("matches"))
        assert server.standings()["Ada"]["faults"] == 0
        ada.submit("/play", opponent="Ada")

        def has_ended():
            position = ada.ask("/table/position").json
            if position.get("legal"):
                ada.submit("/table/choice", step=position["step"], choice=0)
            return position["ending"] and position

        position = wait_for(has_ended)
        assert (position["reason"], position["fault"]) == ("finished", None)
    finally:
        server.stop()
