cimport cython
from arena.search.board cimport Board, Moves
from arena.search.clock cimport Clock

cdef class Policy:
    cdef Moves moves
    cdef double ratings[1024]

    @cython.locals(best=int, index=int)
    cdef int rate(self, Board board) noexcept
    cdef void _rate_each(self, Board board) noexcept
    @cython.locals(best=int, index=int)
    cpdef list ranking(self, Board board)
    @cython.locals(best=int)
    cpdef void play(self, Board board) noexcept
    cpdef void play_until(self, Board board, int remaining, Clock clock) noexcept
