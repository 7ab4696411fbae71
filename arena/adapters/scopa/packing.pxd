cimport cython
from arena.scopa.captures cimport Bits

@cython.locals(packed=bytearray, card=int, take=Bits, number=int, length_at=Py_ssize_t)
cpdef bytes pack_deals(deals)
