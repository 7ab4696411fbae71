cimport cython

@cython.locals(shift=int)
cpdef long long time_bucket(long long nanoseconds)
