cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits

cdef int _PRIMIERA_CARDS[10]
cdef int _PRIMIERA_VALUES[10]

cdef class Goal:
    cdef readonly int points[2]
    cdef int napoleone

    @cython.locals(primiera_lead=int, team=int, pile=Bits, points=int, run=int)
    cpdef void count(self, Board board) noexcept
    cpdef double value(self, Board board) noexcept

cdef class MatchGoal(Goal):
    cdef double _target, _first, _second, _pace, _spread, _scale

    @cython.locals(deals=double, surprise=double)
    cdef double _chance(self, double first, double second, double extra_deals) noexcept
    @cython.locals(first=double, second=double, chance=double)
    cpdef double value(self, Board board) noexcept

@cython.locals(total=int, missing_suits=int, index=int, found=int)
cdef int _primiera(Bits pile) noexcept
