cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board, Moves
from arena.search.clock cimport Clock
from arena.search.goal cimport Goal

@cython.final
cdef class Solver:
    cdef Goal _goal
    cdef Clock _clock
    cdef Board _after
    cdef Moves _moves
    cdef Solver _deeper

    @cython.locals(moves=Moves, capturing=int, index=int, value=double)
    cpdef double value(self, Board board, double floor, double ceiling) noexcept
