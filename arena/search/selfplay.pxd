cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance
from arena.search.features cimport Features
from arena.search.lookahead cimport Lookahead
from arena.search.networks cimport Critic
from arena.search.policy cimport Policy

cdef int MAX_TRIED

@cython.final
cdef class Rows:
    cdef readonly int[::1] features, ends
    cdef readonly float[::1] targets
    cdef readonly int size

    @cython.locals(start=int, index=int)
    cdef inline void add(self, Features features, double target) noexcept

@cython.final
cdef class Examples:
    cdef readonly Rows positions, moves, worlds
    cdef Policy _policy
    cdef Critic _critic
    cdef int _plays
    cdef Chance _chance
    cdef Features _features
    cdef dict _lookaheads
    cdef Bits _tried[1024]

    @cython.locals(
        policy=Policy, chance=Chance, lookahead=Lookahead, careless_seat=int, best=int, temperature=double,
        chosen=Bits, highest=double, tried=int, index=int, loss=double, noisy=double,
    )
    cpdef play_deal(self, Board board)
    @cython.locals(features=Features, team=int, value=double, index=int)
    cdef _record(self, Board board, Lookahead lookahead, int tried)
