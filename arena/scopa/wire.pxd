cimport cython
from arena.scopa.captures cimport Bits, takes
from arena.scopa.scoring cimport pile_stats
from arena.scopa.state cimport GameState

cdef list _BYTE_NAMES, _TAKING, _PLAYED, _NUMBERS
cdef dict _replies

@cython.locals(place=int, value=int, comma=int)
cdef _add_names(bytearray text, Bits bits)
cdef _add_play(bytearray text, bytes opening, Bits take)
cdef _add_field(bytearray text, bytes before, int number)
cdef bytes _cut(bytearray text, Py_ssize_t start, Py_ssize_t end)

cdef class WireMatch:
    cdef readonly object match
    cdef readonly int seat
    cdef GameState _state
    cdef list _notices, _told, _piles, _stats, _places, _sizes
    cdef bytearray _text, _played
    cdef bytes _score, _clock
    cdef long long _time_ms, _bank_ms
    cdef int _plays_per_deal, _players, _stock

    cdef _note_hands(self)
    cpdef bytes notices(self, int seat)
    @cython.locals(state=GameState, seat=int, other=int, team=int, text=bytearray, start=Py_ssize_t, hand=Bits, sizes=list)
    cpdef bytes turn(self, long long time_ms, long long bank_ms)
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cdef bytes _recent(self, int seat)
    @cython.locals(card=int, take=Bits, table=Bits)
    cdef _add_legal(self, bytearray text, Bits hand)
    @cython.locals(state=GameState, seat=int, card=int, take=cython.longlong, hand=Bits, allowed=list, play=tuple)
    cpdef reply(self, bytes line)
    @cython.locals(pile=Bits, text=bytearray, start=Py_ssize_t, suit=int, primiera=tuple)
    cdef _encode_pile(self, int team)
