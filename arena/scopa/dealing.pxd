cimport cython
from arena.scopa.captures cimport Bits

cdef Bits _ONE

@cython.locals(left=Bits, deck=list, size=int, picks=Bits, index=int, pick=int, rest=Bits, card=Bits, ways=Bits)
cdef list _shuffled(bytes key)
