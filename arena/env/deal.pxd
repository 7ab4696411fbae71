cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board, Moves
from arena.search.c_bits cimport Bits

cdef int _CARD_OF[516]
cdef int _CHOICE_OF[516]
cdef int _ACTION_AT[1080]
cdef int _ACTIONS
cdef int _HAND, _TABLE, _UNSEEN, _OUR_PILE, _THEIR_PILE, _PLAYED_BY, _PLAYED_AT, _TAKEN_AT
cdef int _HAND_RANKS, _TABLE_RANKS, _UNSEEN_RANKS, _TABLE_TOTAL, _POSITION, _LAST_CAPTURE, _SCOPE, _SCORE
cdef int _CARDS_REMAINING, _STOCK, _TARGET, _RULES

@cython.final
cdef class Deal:
    cdef readonly Board board
    cdef int dealer, plays_per_deal
    cdef long long score[2]
    cdef double target
    cdef Bits _played[4]
    cdef float _played_at[40]
    cdef float _taken_at[40]
    cdef float _rules[8]

    @cython.locals(index=int)
    cdef void forget_plays(self) noexcept
    @cython.locals(card=int, taken=Bits, when=double)
    cpdef void note(self, int seat, Bits move, int number) noexcept
    cpdef void apply(self, Bits move) noexcept
    @cython.locals(board=Board, card=int, choice=int)
    cpdef long long move_of(self, long long action, Moves moves) noexcept
    @cython.locals(index=int, card=int, choice=int)
    cpdef int action_of(self, Bits move, Moves moves) noexcept

@cython.final
cdef class Encoder:
    cdef float[:, ::1] _observations
    cdef unsigned char[:, ::1] _masks
    cdef Moves _moves
    cdef Py_ssize_t _row

    cpdef void write(self, Deal deal, int seat, Py_ssize_t row)
    @cython.locals(board=Board, team=int, unseen=Bits, offset=int, card=int, total=int, cards=Bits)
    cdef void _write_cards(self, Deal deal, int seat) noexcept
    @cython.locals(board=Board, team=int, side=int, place=int, index=int)
    cdef void _write_progress(self, Deal deal, int seat) noexcept
    @cython.locals(moves=Moves, index=int, card=int, previous=int, choice=int, action=int)
    cdef int _write_mask(self, Board board) except -1
    cdef void _set(self, int index, float value) noexcept
    cdef void _mark(self, int start, Bits cards) noexcept
    @cython.locals(counts=Bits, rank=int)
    cdef void _count_ranks(self, int start, Bits cards) noexcept
