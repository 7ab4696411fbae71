cimport cython
from arena.env.deal cimport Deal, Encoder
from arena.search cimport c_bits as bits
from arena.search.board cimport Board, Moves
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance
from arena.search.goal cimport Goal

cdef Bits _KINGS

@cython.final
cdef class Tables:
    cdef list _deals
    cdef Chance _chance
    cdef Goal _goal
    cdef Moves _moves
    cdef long long[::1] _chosen
    cdef bint _by_match
    cdef int _players, _hand_size, _table_cards

    @cython.locals(row=Py_ssize_t, deal=Deal)
    cpdef void observe(self, Encoder encoder, long long[::1] seats)
    @cython.locals(row=Py_ssize_t, deal=Deal)
    cpdef Py_ssize_t choose(self, const long long[::1] actions)
    @cython.locals(row=Py_ssize_t, deal=Deal, seat=int, winner=int, lead=int)
    cpdef void play(self, float[:, ::1] rewards, unsigned char[::1] done)
    @cython.locals(goal=Goal, team=int)
    cdef int _score(self, Deal deal) noexcept
    cdef void _start_match(self, Deal deal) noexcept
    @cython.locals(board=Board, rest=Bits, index=int)
    cdef void _start_deal(self, Deal deal) noexcept
