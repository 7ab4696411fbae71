cimport cython

ctypedef unsigned long long Bits

cdef Bits _ONE

@cython.locals(rank=int, same_rank=Bits)
cpdef list takes(Bits table, int card, rules)
@cython.locals(rank=int, of_rank=Bits, card_bit=Bits)
cdef _add_sums(Bits cards, int total, Bits chosen, list found)
@cython.locals(sums=int, rank=int, of_rank=int)
cpdef int ranks_that_may_take(Bits table)
cpdef bint is_scopa(Bits table, int card, Bits take, bint last_card, rules)
cpdef Bits table_after(Bits table, int card, Bits take)
