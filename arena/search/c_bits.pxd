# What bits.py is to the interpreter, for the compiler.

from libc.math cimport exp, log, sqrt

ctypedef unsigned long long Bits

cdef extern from *:
    const Bits DECK "0xFFFFFFFFFFULL"
    const Bits COINS "0x1111111111ULL"
    const Bits WORD "0xFFFFFFFFFFFFFFFFULL"
    int lowest "__builtin_ctzll" (Bits cards) noexcept

cdef inline Bits only(int card) noexcept:
    return <Bits>1 << card

cdef inline Bits rank_counts(Bits cards) noexcept:
    return (cards & COINS) + (cards >> 1 & COINS) + (cards >> 2 & COINS) + (cards >> 3 & COINS)

# The compiler's own popcount is a library call on a baseline x86-64.
cdef inline int count(Bits cards) noexcept:
    cdef Bits ranks = rank_counts(cards)
    return ((ranks + (ranks >> 4)) & 0x0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56
