# What bits.py is to the interpreter, for the compiler.

from libc.math cimport exp, log, sqrt

ctypedef unsigned long long Bits

cdef extern from *:
    const Bits DECK "0xFFFFFFFFFFULL"
    const Bits COINS "0x1111111111ULL"
    const Bits WORD "0xFFFFFFFFFFFFFFFFULL"
    int count "__builtin_popcountll" (Bits cards) noexcept
    int lowest "__builtin_ctzll" (Bits cards) noexcept

cdef inline Bits only(int card) noexcept:
    return <Bits>1 << card
