cimport cython
from arena.scopa.captures cimport Bits

cdef Bits _COINS
cdef int _SETTEBELLO
cdef tuple _BY_VALUE

@cython.locals(rank=int, value=int, shift=int)
cdef int _best_value(Bits suit_bits)
@cython.locals(run=int)
cdef int _napula(Bits pile)
cpdef tuple pile_stats(Bits pile, bint napula_counts)
