cimport cython

cdef dict _cards, _bits, _plays, _replies

@cython.locals(bits=cython.ulonglong, name=bytes, card=bytes, take=bytes)
cdef _play(bytes entry)
@cython.locals(start=Py_ssize_t, entry=bytes, plays=list)
cdef list _legal(bytes line)
