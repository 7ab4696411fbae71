cimport cython
from arena.search cimport c_bits as bits
from arena.search.belief cimport Belief
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits
from arena.search.clock cimport Clock
from arena.search.lookahead cimport Lookahead

@cython.final
cdef class Race:
    cdef Belief _belief
    cdef Clock _clock
    cdef Lookahead _lookahead
    cdef int _first_steps, _steps_per_world
    cdef list _running, _moves
    cdef double _totals[8]
    cdef double _results[8]
    cdef double _squared_gaps[8 * 8]
    cdef double _totals_a_lap_ago[8]
    cdef double _rating_worlds, _usual_variance, _drop_at
    cdef long long _worlds

    @cython.locals(runner=int)
    cdef bint _play_world(self) except -1
    @cython.locals(runner=int, rival=int, gap=double, leader=int)
    cdef _end_lap(self)
    @cython.locals(leader=int, runner=int)
    cdef int _leader(self) except -1
    @cython.locals(worlds=double, behind=double, error=double)
    cdef bint _is_beaten(self, int runner, int leader) except -1
