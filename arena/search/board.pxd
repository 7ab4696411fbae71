cimport cython
from arena.search cimport c_bits as bits
from arena.search.c_bits cimport Bits
from arena.search.chance cimport Chance

cdef int _HAND, _IGNORED, _LAID, _LAID_BOLDLY, _PASSED, _REFUSED

@cython.final
cdef class Moves:
    cdef Bits items[1024]
    cdef int size

    cdef void add(self, Bits move) noexcept
    @cython.locals(card=int, missing=int)
    cdef void add_sums(self, Bits cards, int total, Bits move) noexcept

@cython.final
cdef class Board:
    cdef readonly Bits hands[4]
    cdef readonly Bits piles[2]
    cdef readonly Bits table, stock_cards
    cdef readonly Bits later_hands[10]
    cdef readonly int scope[2]
    cdef readonly int last_capture, seat, remaining, last_seat, stock
    cdef public Bits hints[4]
    cdef readonly bint ace_sweeps, ace_scopa, ace_takes_itself, ace_takes_only_ace, napula

    @cython.locals(twin=Board)
    cpdef Board copy(self)
    @cython.locals(seat=int, team=int, index=int)
    cdef void become(self, Board other) noexcept
    @cython.locals(card=int, laid=Bits, same_rank=Bits, sums=int)
    cdef void list_moves(self, Bits cards, Moves moves) noexcept
    @cython.locals(index=int)
    cpdef list legal_moves(self, Moves moves)
    cdef bint is_scopa(self, Bits move) noexcept
    @cython.locals(card_bit=Bits, take=Bits, team=int)
    cdef void apply(self, Bits move) noexcept
    @cython.locals(seat=int)
    cdef void _deal_again(self) noexcept
    cpdef void apply_and_note(self, Bits move) noexcept
    @cython.locals(card=int, take=Bits, left=Bits, prized=Bits, hints=Bits, total=int, level=int, cards=Bits)
    cdef inline Bits _hints_after(self, Bits move, int sums) noexcept
    @cython.locals(total=int)
    cdef int total(self, Bits cards) noexcept
    @cython.locals(sums=int)
    cdef int sums(self, Bits cards) noexcept
    @cython.locals(offset=int, seat=int, index=int, unseen=Bits)
    cpdef void redeal(self, int viewer, Chance chance) noexcept

@cython.locals(shift=int, old=int)
cdef Bits _raised(Bits hints, int rank, int level) noexcept
