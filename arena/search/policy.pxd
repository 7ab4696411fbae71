cimport cython
from arena.search.board cimport Board, Moves
from arena.search.clock cimport Clock
from arena.search.features cimport Features

@cython.final
cdef class Policy:
    cdef short _inputs[2048 * 32]
    cdef short _outputs[32]
    cdef short _shared[32]
    cdef short _units[32]
    cdef double _point
    cdef Features _features
    cdef Moves moves
    cdef double ratings[1024]

    @cython.locals(moves=Moves, features=Features, unit=int, best=int, index=int)
    cdef int rate(self, Board board) noexcept
    @cython.locals(best=int, index=int)
    cpdef list ranking(self, Board board)
    @cython.locals(best=int)
    cpdef void play_until(self, Board board, int remaining, Clock clock) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, unit=Py_ssize_t)
    cdef inline void _add_inputs(self, Features features) noexcept
    @cython.locals(unit=Py_ssize_t, total=int, active=short)
    cdef inline int _output(self, Features features) noexcept
