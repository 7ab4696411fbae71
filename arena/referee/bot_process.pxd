cimport cython
from arena.referee.clock cimport time_bucket

cdef long long _BUSY_NS, _WARY_MOVES, _INSPECT_EVERY

cdef class BotProcess:
    cdef public object usage
    cdef public bytes unsent
    cdef public long long bank_ns
    cdef readonly long long memory, start_ns
    cdef readonly bint alive, greeted
    cdef object _limits, _confined, _folder, _process, _stdin, _stdout, _cpu_ns, _pipes, _poll
    cdef bytes _unread, _log_end
    cdef long long _move_ns, _charged_ns, _slept_ns, _kills_before, _logged, _moves, _wary_until, _reply_length

    @cython.locals(cpu_ns=cython.longlong, used=cython.longlong, overrun=cython.longlong)
    cpdef bytes ask(self, bytes turn, table)
    @cython.locals(ready=list, chunk=bytes)
    cdef bytes _exchange(self, bytes message, long long allowance_ns, table)
    @cython.locals(written=Py_ssize_t)
    cdef _send(self, bytes message)
