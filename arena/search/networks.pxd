cimport cython
cimport arena.search.c_layers as layers
from arena.search.board cimport Board
from arena.search.features cimport Features

@cython.final
cdef class Network:
    cdef bytes _bytes
    cdef const signed char *_rows
    cdef short _dense[128 * 33 + 32]
    cdef short _nothing[128]
    cdef short _shared[128]
    cdef short _units[128]

    cdef inline void share(self, Features features) noexcept
    cdef inline double output(self, Features features) noexcept

@cython.final
cdef class Critic:
    cdef Network _network
    cdef Features _features

    cpdef double value(self, Board board) noexcept
