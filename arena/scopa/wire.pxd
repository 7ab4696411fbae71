cimport cython
from arena.scopa.captures cimport Bits, takes
from arena.scopa.scoring cimport pile_stats
from arena.scopa.state cimport GameState

cdef list _BYTE_NAMES, _LAID, _TAKING, _PLAYED, _NUMBERS
cdef dict _replies

@cython.locals(place=int, value=int, comma=int)
cdef _add_names(list pieces, Bits bits)
@cython.locals(pieces=list)
cdef bytes _play(bytes opening, Bits take)

cdef class WireMatch:
    cdef readonly object match
    cdef readonly int seat
    cdef GameState _state
    cdef list _notices, _played, _told, _piles, _stats, _places, _sizes
    cdef bytes _score, _clock
    cdef long long _time_ms, _bank_ms
    cdef int _plays_per_deal

    cpdef bytes notices(self, int seat)
    @cython.locals(state=GameState, seat=int, pieces=list, hand=Bits)
    cpdef bytes turn(self, long long time_ms, long long bank_ms)
    @cython.locals(recent=list)
    cdef bytes _recent(self, int seat)
    @cython.locals(card=int, take=Bits, table=Bits)
    cdef _add_legal(self, list pieces, Bits hand)
    @cython.locals(state=GameState, seat=int, card=int, take=cython.longlong, hand=Bits, allowed=list, play=tuple)
    cpdef reply(self, bytes line)
    @cython.locals(pile=Bits, pieces=list, primiera=tuple)
    cdef _encode_pile(self, int team)
