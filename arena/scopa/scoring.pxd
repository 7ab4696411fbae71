cimport cython
from arena.scopa.captures cimport Bits

cdef Bits _COINS
cdef int _SETTEBELLO
cdef int _RANKS_BY_VALUE[10]
cdef int _VALUES[10]

@cython.locals(ranks=Bits)
cpdef int count_cards(Bits pile)
cpdef int count_coins(Bits pile)
cpdef bint has_settebello(Bits pile)
@cython.locals(index=int)
cpdef int best_value(Bits suit_bits)
@cython.locals(run=int)
cpdef int napula_points(Bits pile)
