cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance
from arena.search.clock cimport Clock
from arena.search.policy cimport Policy

@cython.final
cdef class Clue:
    cdef Board board
    cdef Bits move, played_since
    cdef double temperature, lapses, policy_share

@cython.final
cdef class Belief:
    cdef readonly Board world
    cdef Board _proposal
    cdef Policy _policy
    cdef Chance _chance
    cdef list _clues, _known
    cdef double _likelihoods[4]
    cdef double _same_program[4]

    cpdef walk(self, int steps, Clock clock)
    @cython.locals(proposal=Board, fit=double, offset=int, seat=int)
    cdef _propose_a_new_deal(self, Clock clock)
    @cython.locals(
        world=Board, chance=Chance, offset=int, first=int, second=int, most=int, size=int, swapped=Bits,
        first_fit=double, second_fit=double,
    )
    cdef _propose_a_swap(self, Clock clock)
    @cython.locals(
        known=dict, if_same=double, if_other=double, clue=Clue, best=int, chance=double, is_best=bint, likelihood=double,
    )
    cdef double _likelihood(self, int seat, Bits hand, Clock clock) except -1
    @cython.locals(policy=Policy, total=double, chosen=double, index=int, weight=double)
    cdef double _chance_of(self, Clue clue, int best) noexcept
