cimport cython

ctypedef unsigned long long Bits

cdef Bits _ONE
cdef int _ZERO
cdef list _LAID, _QUOTED, _LAID_REPLIES
cdef bytes _LEGAL
cdef object _new, _new_tuple

@cython.locals(text=cython.p_char, at=Py_ssize_t)
cdef Py_ssize_t _start_of_legal(bytes line)
@cython.locals(text=cython.p_char, rank=int, number=int, card=int, take=Bits, plays=list)
cdef list _legal(bytes line, Py_ssize_t at)
@cython.locals(text=cython.p_char, wanted=cython.p_char, index=Py_ssize_t)
cdef bint _has(bytes line, Py_ssize_t at, bytes piece)
cdef int _suit(int letter) noexcept
cdef _play(int card, Bits take)
@cython.locals(take=Bits, number=int, pieces=list)
cpdef bytes reply_for(play)
cpdef read_view(bytes line, rules, earlier)
