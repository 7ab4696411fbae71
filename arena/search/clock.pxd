cimport cython

@cython.final
cdef class Clock:
    cdef double _deadline
    cdef int _ticks_per_reading, _ticks_left
    cdef readonly bint expired

    cdef bint tick(self) noexcept
