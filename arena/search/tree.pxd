cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board, Moves
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance
from arena.search.clock cimport Clock
from arena.search.goal cimport Goal
from arena.search.playout cimport Playout

@cython.final
@cython.no_gc
cdef class Node:
    cdef Bits move, tried_cards
    cdef Node sibling, child
    cdef long long visits, chances
    cdef double margins

@cython.final
cdef class Tree:
    cdef Board _start, _board
    cdef Chance _chance
    cdef Moves _moves
    cdef Playout _playout
    cdef Goal _goal
    cdef Node _root
    cdef int _room
    cdef double _exploration

    cpdef grow(self, long long iterations, Clock clock)
    @cython.locals(child=Node)
    cpdef best_move(self)
    @cython.locals(board=Board, sign=int, child=Node, margin=double)
    cdef double _visit(self, Node node) except? -1e9
    @cython.locals(hand=Bits, best=Node, child=Node, highest=double, bound=double, doubt=double)
    cdef Node _select(self, Node node)
    @cython.locals(index=int)
    cdef _expand(self, Node node, int card)
