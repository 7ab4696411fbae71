cimport cython
from arena.scopa.captures cimport Bits, is_scopa, table_after

cdef Bits _ONE

cdef class GameState:
    cdef public object rules, score, last_capture
    cdef public int dealer, deal, cards_remaining, seat
    cdef readonly int stock
    cdef readonly tuple redeals
    cdef int _last_seat
    cdef public Bits table_bits
    cdef public list hand_bits, pile_bits, scope, moves

    @cython.locals(seat=int, team=int, last_card=bint, scopa=bint)
    cpdef bint apply(self, int card, Bits take)
    cdef _deal_again(self)
