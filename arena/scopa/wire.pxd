cimport cython
cimport arena.scopa.c_buffers as buffers
from arena.scopa.captures cimport Bits, ranks_that_may_take, takes
from arena.scopa.scoring cimport best_value, count_cards, count_coins, has_settebello, napula_points
from arena.scopa.state cimport GameState

cdef list _BYTE_NAMES, _TAKING, _PLAYED, _NUMBERS
cdef dict _replies

@cython.locals(place=int, value=int, comma=int)
cpdef Py_ssize_t put_names(bytearray text, Py_ssize_t at, Bits bits) except -1
cpdef Py_ssize_t put_play(bytearray text, Py_ssize_t at, bytes opening, Bits take) except -1
cdef Py_ssize_t _put_field(bytearray text, Py_ssize_t at, bytes before, int number) except -1

@cython.final
cdef class WireMatch:
    cdef readonly object match
    cdef readonly int seat
    cdef GameState _state
    cdef list _notices, _piles, _stats, _places
    cdef int _sizes[4]
    cdef Py_ssize_t _told[4]
    cdef Py_ssize_t _played_end
    cdef bytearray _text, _played
    cdef bytes _score, _clock
    cdef long long _time_ms, _bank_ms
    cdef int _plays_per_deal, _players, _stock
    cdef bint _napula_counts

    cdef _note_hands(self)
    cdef _note_play(self, int seat, int card, Bits take)
    cpdef bytes notices(self, int seat)
    @cython.locals(state=GameState, seat=int, other=int, team=int, text=bytearray, at=Py_ssize_t, hand=Bits)
    cpdef bytes turn(self, long long time_ms, long long bank_ms)
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cdef bytes _recent(self, int seat)
    @cython.locals(card=int, take=Bits, table=Bits, may_take=int)
    cdef Py_ssize_t _put_legal(self, bytearray text, Py_ssize_t at, Bits hand) except -1
    @cython.locals(state=GameState, seat=int, card=int, take=cython.longlong, hand=Bits, allowed=list, play=tuple)
    cpdef reply(self, bytes line)
    @cython.locals(pile=Bits, text=bytearray, at=Py_ssize_t, suit=int)
    cdef _encode_pile(self, int team)
