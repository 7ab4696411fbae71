# What pipes.py is to the interpreter, for the compiler.

cimport posix.unistd as unistd
from cpython.exc cimport PyErr_CheckSignals, PyErr_SetFromErrno
from libc.errno cimport EAGAIN, EPIPE, errno
from posix.time cimport clock_gettime, timespec

cdef extern from "<poll.h>" nogil:
    struct pollfd:
        int fd
        short events, revents
    const short POLLIN
    int poll(pollfd *pipes, unsigned long count, int timeout)

cdef inline long long clock_ns(int clock):
    cdef timespec now
    if clock_gettime(clock, &now) < 0:
        PyErr_SetFromErrno(OSError)
    return now.tv_sec * 1000000000LL + now.tv_nsec

cdef inline Py_ssize_t write(int stdin, bytes message) except -1:
    cdef Py_ssize_t written = unistd.write(stdin, <const char *>message, len(message))  # the pipe never blocks
    if written >= 0:
        return written
    if errno != EPIPE and errno != EAGAIN:
        PyErr_SetFromErrno(OSError)
    return len(message) if errno == EPIPE else 0

# Any error gives nothing, and the patient way of reading then meets it again.
cdef inline bytes quick_reply(int stdout, int stderr, int listener):
    cdef pollfd pipes[3]
    cdef char reply[256]
    cdef Py_ssize_t size = 0
    pipes[0].fd, pipes[1].fd, pipes[2].fd = stdout, stderr, listener  # poll passes over -1
    pipes[0].events = pipes[1].events = pipes[2].events = POLLIN
    with nogil:
        if poll(pipes, 3, 10) == 1 and pipes[0].revents:  # TICK_MS
            size = unistd.read(stdout, reply, 256)
    PyErr_CheckSignals()
    return reply[:max(size, 0)]
