cimport cython

ctypedef unsigned long long Bits

cdef Bits _ONE
cdef int _ZERO, _NINE, _COMMA, _END_OF_ENTRY, _KEPT
cdef dict _plays, _replies
cdef object _new

@cython.locals(text=cython.p_char, at=Py_ssize_t, letter=int, rank=int, number=int, card=int, take=Bits, plays=list)
cdef list _legal(bytes line, Py_ssize_t start)
cdef int _suit(int letter) noexcept
@cython.locals(key=object)
cdef _play(int card, Bits take)
cpdef bytes known_reply(play)
@cython.locals(bits=Bits, number=int, take=list)
cpdef bytes reply_for(play)
cpdef read_view(bytes line, rules, earlier)
