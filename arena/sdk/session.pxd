cimport cython
from arena.sdk.turns cimport read_view, reply_for

@cython.final
cdef class Session:
    cdef object _player, _rules, _bot, _view

    cpdef bytes answer(self, bytes line)
    cdef bint _is_ignored(self, bytes line)
