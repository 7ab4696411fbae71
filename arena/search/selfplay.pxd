cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance
from arena.search.clock cimport Clock
from arena.search.features cimport Features
from arena.search.goal cimport Goal
from arena.search.policy cimport Policy
from arena.search.solver cimport Solver

@cython.final
cdef class Examples:
    cdef readonly list move_counts, margins, feature_counts
    cdef readonly object features
    cdef Policy _policy
    cdef Chance _chance
    cdef Features _reader
    cdef Clock _clock
    cdef Bits _tried[1024]

    @cython.locals(
        policy=Policy, trial=Board, solver=Solver, best=int, chosen=Bits, highest=double, tried=int, index=int,
        loss=double, noisy=double,
    )
    cpdef play_deal(self, Board board)
    @cython.locals(index=int)
    cdef _record(self, Board board, Board trial, Solver solver, int tried)
    @cython.locals(index=int)
    cdef _keep_features(self)
