"""What people are shown of OpenSpiel's games and of the examples."""

import copy
import json
import re
import sqlite3
from contextlib import closing
from random import Random
from types import SimpleNamespace

import pyspiel
import pytest
from small_games import BRISCOLA, CYCLES, DILEMMA
from tools import slow

from arena import api
from arena.adapters.openspiel import kinds, playable_names
from arena.game import check_game
from arena.game.captions import caption_of
from arena.game.finding import find_game
from arena.game.frames import picture_of
from arena.game.json_session import JsonSession
from arena.game.replay import PictureReplay
from arena.game.seated import SeatedSession

HOLDEM = (
    "universal_poker(betting=limit,numPlayers=3,numRounds=4,blind=5 10 0,raiseSize=10 10 20 20,firstPlayer=3 1 1 1,"
    "maxRaises=3 4 4 4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1)"
)
POKERS = ["kuhn_poker", "kuhn_poker(players=4)", "leduc_poker", "leduc_poker(players=3,suit_isomorphism=true)"]
POKERS += ["universal_poker", HOLDEM]
GRIDS = ["chess", "go(board_size=5)", "connect_four", "tic_tac_toe", "othello", "checkers", "hex(board_size=4)"]
VARIANTS = ["go(handicap=3,max_game_length=9)", "connect_four(rows=4,columns=9,x_in_row=3)"]
VARIANTS += ["chess(chess960=true)"]
VARIANTS += ["checkers(rows=10,columns=10)", "hex(board_size=3,swap=true,string_rep=explicit)", "python_tic_tac_toe"]
VARIANTS += ["hearts(pass_cards=false,jd_bonus=true)", "leduc_poker(action_mapping=true,starting_player=1)"]
VARIANTS += ["kuhn_poker(players=10)", "dark_chess(board_size=4)", "misere(game=chess())", "hex(num_rows=3,num_cols=5)"]
SECRETIVE = [*POKERS, "hearts", "liars_dice", "phantom_ttt", "dark_chess(board_size=4)", "tiny_bridge_4p"]


def rules_of(name):
    return find_game(f"openspiel:{name}" if isinstance(name, str) else str(name)).rules


def played(name, number=0, kind=JsonSession, *arguments):
    """The session at each turn of a random match, and at its end."""
    session, chance = kind(rules_of(name), b"%d" % number, *arguments), Random(number)
    while session.seat >= 0:
        yield session
        session.play_listed(chance.randrange(len(session.legal)))
    yield session


def finished(name, number=0):
    return list(played(name, number))[-1]


def after(name, *plays):
    session = JsonSession(rules_of(name), b"")
    for words in plays:
        session.play_listed([play["name"] for play in session.legal].index(words))
    return session


@pytest.mark.parametrize("name", slow(*POKERS, *GRIDS, *VARIANTS, "hearts"))
def test_a_drawn_game_conforms(name):
    check_game(f"openspiel:{name}", matches=2)


def test_chess960_has_chance_although_openspiel_says_that_it_has_none():
    assert [rules_of(name).has_chance for name in ("chess", "chess(chess960=true)")] == [False, True]


@pytest.mark.parametrize("name", [*GRIDS, "chess(chess960=true)", "hearts", BRISCOLA, CYCLES, DILEMMA], ids=str)
def test_each_play_has_taps_of_its_own_on_the_drawing(name):
    for session, _ in zip(played(name, 1, SeatedSession, 0), range(40), strict=False):
        if session.seat == 0:
            offers = [offer for offer in session.offers() if offer["words"].lower() != "pass"]
            assert len({(str(offer["taps"]), offer["words"].count("=") and offer["words"]) for offer in offers}) == len(
                offers
            )
            for offer in offers:
                left, top, width, height = offer["taps"][-1]["box"]
                assert 0 < left < left + width < 100 and 0 < top < top + height < 100
                if name in GRIDS and name != "tic_tac_toe":
                    assert offer["taps"][-1]["label"].lower() in offer["words"].lower() or "O-O" in offer["words"]


@pytest.mark.parametrize("name", GRIDS[1:])
def test_a_piece_is_drawn_where_it_was_played(name):
    for session, _ in zip(played(name), range(8), strict=False):
        if session.seat >= 0 and (taps := session.match.taps(session.seat, play := session.legal[0])):
            match = copy.copy(session.match)
            match._state = match._state.clone()
            match.apply(play)
            counts = []
            for drawing in (session.match.drawing(None), match.drawing(None)):
                spot, places = drawing.spots[taps[-1]], re.findall(r"translate\((\S+) (\S+?)\)", drawing)
                counts.append(
                    sum(0 < float(x) - spot.x < spot.width and 0 < float(y) - spot.y < spot.height for x, y in places)
                )
            assert counts[1] == counts[0] + 1


@pytest.mark.parametrize(
    ("plays", "reason", "last"),
    [
        ("f3 e5 g4 Qh4#", "checkmate", "2... Qh4#"),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "threefold repetition", "4... Ng8"),
        ("e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6", "stalemate", "10. Qe6"),
    ],
)
def test_chess_numbers_whole_moves_and_says_why_it_ended(plays, reason, last):
    session = after("chess", *plays.split())
    assert session.finish.reason == reason
    assert session.match.commentary(None).startswith(last)
    assert session.match.seat_names[session.plays[0]["seat"]] == "White"


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("8/8/4k3/8/8/3KN3/8/8 w - - 0 70", "insufficient material"),
        ("8/8/4k2b/8/8/3KB3/8/8 w - - 0 70", "insufficient material"),
        ("8/8/4k3/8/8/3KR3/8/8 b - - 100 70", "the fifty-move rule"),
    ],
)
def test_the_other_draws_of_chess(fen, reason):
    match = after("chess").match
    match._state = pyspiel.load_game("chess").new_initial_state(fen)
    assert match.outcome().reason == reason


def test_shogi_says_why_it_ended():
    assert after("shogi", *["5i5h", "5a5b", "5h5i", "5b5a"] * 3).finish.reason == "fourfold repetition"
    match = after("shogi").match
    match._state = pyspiel.load_game("shogi").new_initial_state("k7R/9/1G7/9/9/9/9/9/8K w - 1")
    assert match.outcome().reason == "checkmate"


def test_hive_says_why_it_ended():
    assert finished("hive(board_size=3)").finish[::2] == ((1, 1), "the hive has outgrown the board")
    session = after("hive", "wS1", "bS1 wS1-", "wQ -wS1", "bQ bS1-")
    while session.seat >= 0:
        session.play_listed(next(place for place, play in enumerate(session.legal) if play["name"][1] == "Q"))
    assert session.finish[::2] == ((1, 1), "the limit of moves")


@pytest.mark.parametrize("name", ["openspiel:connect_four", "kaggle:connectx"])
def test_connect_four_marks_the_last_disc_and_the_winning_four(name):
    session = SeatedSession(find_game(name).rules, b"", 0)
    assert [session.match.taps(0, play) for play in session.legal] == [[column] for column in range(7)]
    for column in (0, 0, 1, 1, 3, 3, 2):
        session.play_listed(column)
    drawing = session.match.drawing(None)
    centres = [(drawing.spots[column, 5].x + 50, drawing.spots[column, 5].y + 50) for column in range(4)]
    assert re.findall('points="(.*?)"', drawing) == [" ".join(f"{x:g},{y:g}" for x, y in centres)]
    assert '<circle cx="{:g}" cy="{:g}" r="14"'.format(*centres[2]) in drawing


def test_the_count_in_go_agrees_with_openspiel_on_the_winner():
    winners = set()
    for number in range(20):
        match = finished("go(board_size=4,komi=0.5)", number).match
        if counted := re.search(r"Black has (\S+) and White (\S+),", match.commentary(None)):
            winners.add(winner := match.outcome().winner)
            assert int(float(counted[2]) > float(counted[1])) == winner
    assert winners == {0, 1}


def test_the_tricks_of_hearts_go_to_the_next_leader_and_add_up_to_openspiels_points():
    points = [0] * 4
    for session in played("hearts", 2):
        if won := re.search(r"Seat (\d) wins the trick(?:, with (\d+))?", session.match.commentary(0) or ""):
            assert session.seat in (int(won[1]), -1)
            points[int(won[1])] += int(won[2] or 0)
    assert [26 - each for each in points] == list(session.finish.score)


@pytest.mark.parametrize("name", POKERS)
def test_poker_shows_the_bets_and_at_a_showdown_the_cards_of_those_who_stayed(name):
    endings = set()
    for number in range(25):
        session = finished(name, number)
        everything, seen = (re.findall(r"Seat \d: (.*?)  ", session.match.picture(seat)) for seat in (None, 0))
        hand = session.match._board.hand(session.match._state)
        endings.add(is_showdown := len(hand.staying) > 1)
        for seat, gain in enumerate(session.finish.score):
            assert (seen[seat] == everything[seat]) == (seat == 0 or (is_showdown and seat in hand.staying))
            assert gain == -hand.stakes[seat] or (seat in hand.staying and gain >= 0)
        assert session.match.commentary(0) == session.match.commentary(None)
    assert endings == {True, False}


def test_kuhns_plays_are_called_what_they_do():
    session = after("kuhn_poker", "Pass", "Bet")
    assert session.match.commentary(0) == "Seat 1 bets 1."
    assert [session.match.play_name(0, play) for play in session.legal] == ["Fold", "Call 1"]


def test_hive_is_laid_out_from_its_moves():
    picture = after("hive", "wS1", "bS1 wS1-", "wQ \\wS1", "bQ bS1\\").match.picture(None)
    rows = enumerate(picture.splitlines())
    places = {tile[0]: (tile.start(), y) for y, row in rows for tile in re.finditer(r"\b[wb][A-Z]\d?", row)}
    x, y = places["wS1"]
    assert places == {"wS1": (x, y), "bS1": (x + 6, y), "wQ": (x - 3, y - 2), "bQ": (x + 9, y + 2)}


TEXTS = {"shogi": 9, "crazyhouse": 8, "antichess": 8, "kriegspiel": 8, "rbc": 8, "dark_chess": 8, "twixt": 8}


@pytest.mark.parametrize("name", TEXTS)
def test_a_game_without_a_drawing_shows_a_clean_board_of_text(name):
    for session, _ in zip(played(name), range(60), strict=False):
        for seat in (None, 0):
            lines = picture_of(session.match, seat).splitlines()
            assert all(line.isprintable() and len(line) < 80 for line in lines)
            rows = [line for line in lines if re.match(r" *\w  ", line)][: TEXTS[name]]
            assert len(rows) == TEXTS[name] and (name == "twixt" or len(set(map(len, rows))) == 1)


def course_of(rules, history, seat):
    """After each play: all that OpenSpiel tells the seat, all that a person there is shown, and the history.

    It stops at an action that is not legal. Chance comes from the history too.
    """
    actions = iter(history)

    def choices(outcomes, _chances):
        if (action := next(actions, None)) not in outcomes:
            raise LookupError
        return [action]

    match, kind = copy.copy(rules), rules._game.get_type()
    try:
        match.set_up(SimpleNamespace(choices=choices))
        while not match._state.is_terminal():
            state, mover = match._state, match.seat_on_turn()
            (action,) = choices(state.legal_actions(), None)
            match.apply(play := {"action": action, "name": state.action_to_string(mover, action)})
            told = [
                match.view(seat),
                mover,
                mover == seat and play,
                state.current_player() == seat and match.legal_plays(),
            ]
            if state.is_terminal():
                told.append(state.returns())
                if "poker" in kind.short_name and "showdown" in match.outcome().reason:
                    return
            caption = caption_of(rules, match, [{"seat": mover, "play": play}], seat)
            yield told, (match.picture(seat), match.drawing(seat), caption), state.history()
    except LookupError:
        return


def games_with_secrets():
    """Those whose histories can be changed: their chance is in the history, and one seat moves at a time."""
    # The first two deal all that is secret in one draw among thousands, and the third draws outside its history.
    names = set(playable_names()) - {"bargaining", "colored_trails", "chat_game"}
    types = [kind for kind in pyspiel.registered_games() if kind.short_name in names]
    return sorted(
        kind.short_name
        for kind in types
        if kind.information.name == "IMPERFECT_INFORMATION" and kind.dynamics.name == "SEQUENTIAL"
        if kind.chance_mode.name != "SAMPLED_STOCHASTIC" and kind.max_num_players > 1
    )


@pytest.mark.parametrize("name", [*SECRETIVE, *slow(*(name for name in games_with_secrets() if name not in SECRETIVE))])
def test_two_matches_that_a_seat_cannot_tell_apart_look_the_same_to_it(name):
    rules, chance, compared = rules_of(name), Random(0), 0
    assert kinds.has_secrets(rules._game)
    for number in range(400):
        if number % 8 == 0:
            history = finished(name, number).match.own_export_fields()["history"][:160]
            seat = chance.randrange(len(rules.sides))
            course = list(course_of(rules, history, seat))
        # Two actions change places all through the match, or one is replaced.
        place = chance.randrange(len(history))
        one, other = history[place], chance.choice([chance.choice(history), chance.randrange(max(history) + 2)])
        start = chance.choice([0, 1, place])
        twin = history[:start] + [{one: other, other: one}.get(action, action) for action in history[start:]]
        if number % 2:
            twin = [*history[:place], other, *history[place + 1 :]]
        for (told, shown, so_far), twins in zip(course, course_of(rules, twin, seat), strict=False):
            if told != twins[0]:
                break
            assert shown == twins[1]
            compared += so_far != twins[2]
        if compared >= 25 and number >= 15:
            break
    assert compared


@pytest.mark.parametrize(
    "name",
    [
        "goofspiel(imp_info=true,num_cards=4,points_order=descending)",
        "negotiation(num_items=2,enable_utterances=false)",
        *slow("coop_box_pushing(horizon=4)", "laser_tag(fully_obs=false,horizon=3)"),
    ],
)
def test_nor_does_a_seat_see_more_where_moves_are_made_at_once_or_the_game_draws_its_own_chance(name):
    """No history can be changed there, so it compares the matches that happen to tell a seat the same."""
    rules, shown_for, truths_for = rules_of(name), {}, {}
    for number in range(3000):
        session, chance, told = SeatedSession(rules, b"%d" % number, 0), Random(number), ()
        while session.seat >= 0:
            if session.seat == 0:
                told += (session.turn(0, 0).splitlines()[-1],)
                shown = json.dumps([session.web_fields(), session.offers()])
                assert shown_for.setdefault(told, shown) == shown
                truths_for.setdefault(told, set()).add(session.match.picture(None))
            place = chance.randrange(len(session.legal))
            told += (place,) if session.seat == 0 else ()
            session.play_listed(place)
        if sum(len(truths) > 1 for truths in truths_for.values()) >= 4:
            return
    pytest.fail("no two matches told the seat the same")


def test_a_seat_in_tarok_is_shown_no_card_of_another_hand():
    for session in played("tarok"):
        state, picture = session.match._state, " ".join(session.match.picture(0).split())
        named = set(re.split("[:,] | (?=Seat|Talon|Trick)", picture))
        hands = [set(map(state.card_action_to_string, state.player_cards(seat))) for seat in range(3)]
        assert (hands[0] <= named, named & (hands[1] | hands[2])) == (True, set())


def test_the_other_hand_and_the_stock_change_nothing_that_a_seat_is_shown_of_briscola():
    chance = Random(0)
    for session in played(BRISCOLA):
        for seat in (0, 1):
            match, twin = session.match, copy.deepcopy(session.match)
            hidden = [*twin.hands[1 - seat], *twin.stock[:-1]]
            chance.shuffle(hidden)
            held = len(twin.hands[1 - seat])
            twin.hands[1 - seat], twin.stock[:-1] = hidden[:held], hidden[held:]
            for method in ("picture", "drawing", *["commentary"] * bool(session.plays)):
                assert getattr(match, method)(seat) == getattr(twin, method)(seat)


@pytest.mark.parametrize(("name", "most"), [("chess", 130), ("go(board_size=9)", 80), (BRISCOLA, 350)], ids=str)
def test_a_frame_of_a_replay_takes_few_bytes(name, most):
    session, game = finished(name), find_game(f"openspiel:{name}" if isinstance(name, str) else str(name))
    match = SimpleNamespace(packed=session.result().packed, fault_seats=[])
    fields = PictureReplay(game.rules, game.storage, match, b"0").web_fields()
    assert len(json.dumps(fields, separators=",:")) < most * len(fields["frames"])


def test_a_match_that_was_stored_without_its_reason_still_replays_but_not_one_with_a_wrong_reason(command):
    api.run(["random", "random"], game="openspiel:tic_tac_toe", matches=2, jobs=1, out="out", chart=False).close()
    for reason, status in (("finished", 0), ("checkmate", 2)):
        with closing(sqlite3.connect("out/results.db")) as connection, connection:
            connection.execute("UPDATE matches SET reason = ?", [reason])
        command("replay", "out", "1a", status=status)
