cimport cython
from arena.search.board cimport Board, Moves
from arena.search.features_1 cimport Features1
from arena.search.policy cimport Policy

cdef class Policy1(Policy):
    cdef short _inputs[2048 * 32]
    cdef short _outputs[32]
    cdef short _shared[32]
    cdef short _units[32]
    cdef double _point
    cdef Features1 _features

    @cython.locals(moves=Moves, features=Features1, unit=int, index=int)
    cdef void _rate_each(self, Board board) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, unit=Py_ssize_t)
    cdef inline void _add_inputs(self, Features1 features) noexcept
    @cython.locals(unit=Py_ssize_t, total=int, active=short)
    cdef inline int _output(self, Features1 features) noexcept
