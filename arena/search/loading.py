"""From the game's objects to boards. The compiled code trusts a board, so every check on users' input is here."""

from arena.scopa import DECK, CardSet, GameState, Play, Played, View
from arena.scopa.cards import CARDS
from arena.scopa.layout import redeals_of
from arena.search.board import Board, Moves

MAX_REPEATS = 3
"""A card is never laid beside one of its rank, so only the four dealt to the table can repeat a rank."""


def move_of(play: Play) -> int:
    return play.card.number << 40 | play.take.bits


def play_of(move: int) -> Play:
    return Play(CARDS[move >> 40], CardSet.from_bits(move & DECK.bits))


def board_of(state: GameState) -> Board:
    """The board of a state. Raises `ValueError` for one that no deal could reach."""
    state.rules.check()
    seen = 0
    later = [hand.bits for hands in state.redeals for hand in hands]
    for cards in (*state.hand_bits, *later, state.table_bits, *state.pile_bits):
        if cards & ~DECK.bits:
            raise ValueError(f"{cards:#x} is not a set of cards")
        if cards & seen:
            raise ValueError(f"{CardSet.from_bits(cards & seen)} is in two places")
        seen |= cards
    if seen != DECK.bits:
        raise ValueError(f"{DECK - CardSet.from_bits(seen)} is in no hand or pile, and not on the table")
    players, held = state.rules.players, state.cards_remaining - state.stock
    sizes = [cards.bit_count() for cards in state.hand_bits]
    expected = [(held + players - 1 - (seat - state.seat) % players) // players for seat in range(players)]
    if state.seat not in range(players) or sizes != expected or sum(sizes) != held:
        raise ValueError(f"seat {state.seat} cannot be on turn with hands of {sizes} cards")
    if state.redeals:
        _check_stock(state)
    if state.last_capture not in (None, 0, 1) or [0 <= scope <= 40 for scope in state.scope] != [True, True]:
        raise ValueError(f"no deal has last_capture {state.last_capture} and scope {state.scope}")
    table = state.table
    if len(table) - len({card.rank for card in table}) > MAX_REPEATS:
        raise ValueError(f"the table {table} repeats more ranks than a deal ever can")
    return Board().load(state)


def _check_stock(state: GameState) -> None:
    rules = state.rules
    sizes = [[len(hand) for hand in hands] for hands in state.redeals]
    whole = [rules.cards_per_hand] * rules.players
    if any(each != whole for each in sizes) or state.stock + sum(whole) > rules.plays_per_deal:
        raise ValueError(f"these rules cannot have later hands of {sizes} cards")
    if state.cards_remaining == state.stock:
        raise ValueError("the hands cannot all be empty while there is a stock")


def check_view(view: View) -> None:
    if not isinstance(view, View):
        raise TypeError(f"expected a View, not {type(view).__name__}")


def state_of(view: View) -> GameState:
    """The view's deal, with the unseen cards shared out in order among the other hands and the stock."""
    check_view(view)
    unseen = list(view.unseen)
    hands = []
    for seat, size in enumerate(view.hand_sizes):
        hands.append(view.hand if seat == view.seat else CardSet(unseen[:size]))
        del unseen[: 0 if seat == view.seat else size]
    redeals = redeals_of(unseen[: view.stock], view.rules) if view.stock else ()
    state = GameState(view.rules, view.dealer, hands, view.table, (view.score[0], view.score[1]), view.deal, redeals)
    if state.seat != view.seat or state.is_over:
        raise ValueError(f"seat {view.seat} is not on turn with hands of {view.hand_sizes} cards")
    state.pile_bits = [pile.bits for pile in view.captured]
    state.scope = list(view.scope)
    state.last_capture = view.last_capture
    return state


def replayed(view: View) -> tuple[Board, list[tuple[Board, int]]]:
    """The view's board, with what the plays so far have let on, and each of those moves after its own board.

    With a stock, only the plays from the present hands count.
    """
    state = state_of(view)
    now = board_of(state)
    history = view.history
    played = view.rules.players * view.rules.cards_per_hand - sum(view.hand_sizes)
    start = max(len(history) - played, 0) if view.rules.has_stock else 0
    last_capture = next((seat % 2 for seat, _, take in reversed(history[:start]) if take), None)
    try:
        board, past = _replay(_rewound(state, history[start:], last_capture), history[start:])
    except ValueError as error:
        raise ValueError(f"the view's history does not lead to its position: {error}") from None
    now.hints = board.hints
    return now, past


def _rewound(state: GameState, history: list[Played], last_capture: int | None) -> Board:
    for seat, card, take in reversed(history):
        card_bit = 1 << card.number
        state.hand_bits[seat] |= card_bit
        state.table_bits = (state.table_bits | take.bits) & ~card_bit
        state.pile_bits[seat % 2] &= ~(take.bits | card_bit)
        state.cards_remaining += 1
        state.seat = seat
    state.scope, state.last_capture = [0, 0], last_capture
    return board_of(state)


def _replay(board: Board, history: list[Played]) -> tuple[Board, list[tuple[Board, int]]]:
    moves, past = Moves(), []
    for seat, card, take in history:
        move = move_of(Play(card, take))
        if seat != board.seat or move not in board.legal_moves(moves):
            raise ValueError(f"seat {seat} cannot have played {Play(card, take)}")
        past.append((board.copy(), move))
        board.apply_and_note(move)
    return board, past
