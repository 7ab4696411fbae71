cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits

@cython.final
cdef class Features1:
    cdef int active[64]
    cdef int size, _base, _move_base, _round
    cdef Bits _held, _unseen, _we_want, _they_want

    @cython.locals(team=int, hand=Bits, ours=Bits, theirs=Bits, unseen=Bits, low_coins=int, card=int, place=int)
    cdef void read_position(self, Board board) noexcept
    @cython.locals(card=int, take=Bits, takes=int, table=Bits, held=Bits, same_held=int, same_unseen=int)
    cdef void read_move(self, Board board, Bits move) noexcept
    @cython.locals(total=int, singles=int, cards=Bits, card=int, rank=int, sums=int, unpaired=int)
    cdef inline void _read_table(self, Board board, Bits table, Bits held) noexcept
    cdef inline int _kind(self, int card) noexcept
    @cython.locals(following=int, partner=int, shown=int)
    cdef inline int _hints(self, Board board, int rank) noexcept
    @cython.locals(unseen=int)
    cdef inline int _takers(self, Board board, int rank, Bits held) noexcept
    cdef inline void _add(self, int value) noexcept
    cdef inline void _one_of(self, int value, int values) noexcept

@cython.locals(no_seven=Bits, no_six=Bits, no_ace=Bits, wanted=Bits)
cdef Bits _wanted(Bits pile, Bits rival_pile, bint napula) noexcept
