cimport cython
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits
from arena.search.clock cimport Clock
from arena.search.networks cimport Critic
from arena.search.policy cimport Policy
from arena.search.solver cimport Solver

@cython.final
cdef class Lookahead:
    cdef Policy _policy
    cdef Critic _critic
    cdef double _critic_share
    cdef int _plays, _exact_cards
    cdef Clock _clock
    cdef Solver _solver
    cdef Board _trial

    @cython.locals(trial=Board, last=int, opinion=double, remaining=int, ending=double)
    cpdef double value(self, Board world, Bits move) noexcept
