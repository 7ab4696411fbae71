cimport cython
cimport arena.referee.c_pipes as pipes
from arena.referee.clock cimport time_bucket

cdef long long _BUSY_NS, _WARY_MOVES, _INSPECT_EVERY_NS

@cython.final
cdef class BotProcess:
    cdef public object usage
    cdef public bytes unsent
    cdef public long long bank_ns
    cdef public double seated_at
    cdef readonly long long memory, start_ns, move_ms
    cdef readonly object disk, command, log, limits, grant, secrets, core
    cdef readonly bint alive, greeted, needs_care
    cdef object _confined, _process, _pipes
    cdef int _stdin, _stdout, _stderr, _listener, _cpu_clock
    cdef bint _is_frozen, _writes, _waits
    cdef bytes _unread
    cdef bytearray _undelivered
    cdef long long _move_ns, _charged_ns, _slept_ns, _kills_before, _moves, _wary_until, _inspection_ns, _reply_length

    @cython.locals(cpu_ns=cython.longlong, used=cython.longlong, overrun=cython.longlong)
    cpdef bytes ask(self, bytes turn, table)
    @cython.locals(chunk=bytes, is_delivered=cython.bint)
    cdef bytes _exchange(self, bytes message, long long allowance_ns, table)
    @cython.locals(written=Py_ssize_t)
    cdef bint _send(self, bytes message) except -1
    cdef long long _cpu_ns(self)

@cython.locals(index=Py_ssize_t)
cdef bint _is_one_line(bytes chunk)
