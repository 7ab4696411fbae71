cimport cython
from arena.search.board cimport Board, Moves
from arena.search.clock cimport Clock
from arena.search.features cimport Features
from arena.search.networks cimport Network

@cython.final
cdef class Policy:
    cdef Network _network
    cdef Features _features
    cdef Moves moves
    cdef double ratings[1024]

    @cython.locals(best=int, index=int)
    cdef int rate(self, Board board) noexcept
    @cython.locals(index=int)
    cdef void _rate_each(self, Board board) noexcept
    @cython.locals(best=int, index=int)
    cpdef list ranking(self, Board board)
    @cython.locals(best=int)
    cpdef void play(self, Board board) noexcept
    cpdef void play_until(self, Board board, int remaining, Clock clock) noexcept
