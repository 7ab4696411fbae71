cimport cython
from arena.search cimport c_bits as bits
from arena.search.c_bits cimport Bits

@cython.final
cdef class Chance:
    cdef Bits _state

    @cython.locals(state=Bits)
    cdef int below(self, unsigned int limit) noexcept
    cdef double fraction(self) noexcept
    @cython.locals(_=int)
    cdef int card(self, Bits cards) noexcept
    @cython.locals(chosen=Bits, rest=Bits, left=int, wanted=int)
    cdef Bits cards(self, Bits cards, int size) noexcept
