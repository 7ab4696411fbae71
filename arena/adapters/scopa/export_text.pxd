cimport cython
cimport arena.scopa.c_buffers as buffers
from arena.scopa.captures cimport Bits, is_scopa, table_after
from arena.scopa.wire cimport put_names, put_play

cdef Bits _ONE
cdef list _NUMBERS, _PLAYED, _CARD_CELLS, _SPACED_NAMES

@cython.locals(
    text=bytearray, players=int, at=Py_ssize_t, dealer=int, hands=bytes, points=bytes, plays=bytes, place=int, seat=int,
    start=int, end=int,
)
cpdef bytes deals_json(bytes packed, rules)
@cython.locals(text=bytearray, players=int, at=Py_ssize_t, hands=bytes, points=bytes, team=int, seat=int)
cpdef bytes deals_csv(bytes packed, rules, bytes match, list by_team)
@cython.locals(
    text=bytearray, players=int, last=int, at=Py_ssize_t, dealer=int, hands=bytes, plays=bytes, first_cells=bytes,
    table=Bits, play=int, start=int, end=int, card=int, take=Bits,
)
cpdef bytes plays_csv(bytes packed, rules, bytes match, list by_seat)
@cython.locals(start=Py_ssize_t, place=int, value=int)
cdef Py_ssize_t _put_cell(bytearray text, Py_ssize_t at, Bits cards) except -1
@cython.locals(cards=Bits, index=int)
cdef Bits _hand(bytes hands, int place)
@cython.locals(table=Bits, place=int)
cdef Bits _first_table(bytes hands)
@cython.locals(end=int)
cdef int _end_of_play(bytes plays, int start)
@cython.locals(card=int)
cdef int _card(bytes plays, int start)
@cython.locals(take=Bits, index=int, card=int)
cdef Bits _taken(bytes plays, int start, int end)
