cimport cython
from arena.search cimport c_bits as bits
from arena.search.board cimport Board
from arena.search.c_bits cimport Bits

@cython.final
cdef class Features:
    cdef readonly int active[192]
    cdef readonly int size, base
    cdef int _move_base, _round
    cdef Bits _ours, _theirs, _held, _unseen, _we_want, _they_want, _prized
    cdef Bits _hints[4]
    cdef Bits _counts[4]

    @cython.locals(hand=Bits, ours=Bits, theirs=Bits, unseen=Bits, rank=int, coins=int, card=int, place=int)
    cpdef void read_position(self, Board board) noexcept
    @cython.locals(card=int, take=Bits, rank=int, takes=int, held=Bits, same_held=int, same_unseen=int, cards=Bits)
    cpdef void read_move(self, Board board, Bits move) noexcept
    @cython.locals(
        total=int, singles=int, worth=int, cards=Bits, card=int, rank=int, grade=int, unseen=int, ours=int, sums=int,
        unpaired=int,
    )
    cdef inline void _read_table_left(self, Board board, Bits table, Bits held) noexcept
    @cython.locals(
        offset=int, table_counts=Bits, sums=int, total=int, rank=int, shares=int, count=int, low_coins=int, place=int,
        stock_counts=Bits,
    )
    cpdef void read_world(self, Board board) noexcept
    @cython.locals(card=int)
    cdef inline void _read_stakes(self, Bits cards, int place) noexcept
    @cython.locals(live=Bits, rank=int, hint=int, count=int, others=int)
    cdef inline void _read_hints(self, int offset) noexcept
    @cython.locals(team=int, ours=Bits, theirs=Bits, offset=int, suit=int)
    cdef inline void _read_public(self, Board board) noexcept
    cdef inline Bits _hand(self, Board board, int offset) noexcept
    @cython.locals(place=int, offset=int)
    cdef inline int _place(self, Board board, int card) noexcept
    @cython.locals(holders=int, offset=int)
    cdef inline int _holders(self, int rank) noexcept
    cdef inline int _kind(self, int card) noexcept
    cdef inline int _grade(self, int card) noexcept
    cdef inline int _hint(self, int offset, int rank) noexcept
    cdef inline int _pair_of_hints(self, int rank) noexcept
    cdef inline void _add(self, int value) noexcept
    cdef inline void _one_of(self, int value, int values) noexcept

@cython.locals(best=int)
cdef int _best_in_suit(Bits pile) noexcept
@cython.locals(no_seven=Bits, wanted=Bits, run=int, end=int)
cdef Bits _wanted(Bits pile, Bits rival_pile, bint napula) noexcept
