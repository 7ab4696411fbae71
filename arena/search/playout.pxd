cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board, Moves
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance

cdef int _SCOPA, _SCOPA_RISK, _SWEEPING_ACE

@cython.final
cdef class Playout:
    cdef Chance _chance
    cdef Moves _moves
    cdef int _random_percent
    cdef int _worth[40]

    @cython.locals(moves=Moves, chance=Chance)
    cpdef void finish(self, Board board) noexcept
    @cython.locals(
        moves=Moves, others=Bits, total=int, best=Bits, highest=int, index=int, move=Bits, card=int, take=Bits,
        gain=int, left=int, unseen=Bits, cards=Bits, luck=int, taken=int, risky_total=int,
    )
    cdef Bits _greedy_move(self, Board board) noexcept
