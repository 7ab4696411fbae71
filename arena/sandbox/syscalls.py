"""The seccomp allowlist: threads but no processes, no sockets, and nothing that names another process."""

import errno
import os
import resource
import signal
import socket
import tempfile
from functools import cache
from typing import Any

OWN_PID = 0x7A5C09A1
"""Stands for the process's own id, which the supervisor writes into the filter once it is known."""

_ALWAYS = """
    read readv pread64 preadv preadv2 write writev lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir fadvise64 umask
    creat mkdir mkdirat rmdir unlink unlinkat rename renameat ftruncate pwrite64 pwritev
    sendfile copy_file_range
    brk munmap mremap mprotect madvise msync membarrier
    futex futex_waitv set_robust_list set_tid_address rseq arch_prctl sched_yield getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_sigpending sigaltstack restart_syscall
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    nanosleep pause alarm getitimer setitimer gettimeofday time times getrusage getrandom
    getpid gettid getppid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups getrlimit
    uname sysinfo sched_get_priority_max sched_get_priority_min execve exit exit_group wait4 waitid
"""
_FORKING = "fork vfork"
# Landlock does not govern modes, owners and locks. Programs set them on their own files, so these succeed and do
# nothing. Nor is a throwaway file worth keeping the disk busy for.
_IGNORED = "chmod fchmod fchmodat chown fchown lchown fchownat flock fsync fdatasync"
_TIMES = (("utime", 1), ("utimes", 1), ("utimensat", 2))
# Anything not listed answers ENOSYS, so that a C library falls back from a call newer than this list.
_REFUSED = """
    ptrace process_vm_readv process_vm_writev pidfd_open link linkat symlink symlinkat mknod mknodat
    truncate memfd_create shmget semget msgget mq_open keyctl add_key inotify_init inotify_init1 timer_create
    setsid setpgid setpriority sched_setaffinity sched_setscheduler setxattr unshare mount
"""

_CLONE_FILES, _CLONE_THREAD = 0x400, 0x10000
_CLOSE_RANGE_UNSHARE = 2
_RENAME_WHITEOUT = 4
_CLONE_NAMESPACES = 0x7E020000
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN, _MAP_HUGETLB = 0x1, 0x20, 0x100, 0x40000
_FCNTL = (0, 1, 2, 3, 4, 5, 36, 1030)  # DUPFD, GETFD, SETFD, GETFL, SETFL, (OFD_)GETLK, DUPFD_CLOEXEC
_FCNTL_LOCKS = (6, 7, 37, 38)  # (OFD_)SETLK(W)
_IOCTL = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIO(N)CLEX
_PRCTL = (15, 16)  # set and get the thread's name
_SOCKET_TYPE = 0xF
_INT = 0xFFFFFFFF
_POINTER = 0xFFFFFFFFFFFFFFFF


@cache
def compile_filter(*, is_build: bool) -> bytes:
    """The filter as BPF instructions."""
    import pyseccomp as seccomp  # loads libseccomp, which only Linux has

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)  # a tree, which the kernel installs sooner than a list
    refuse, unsupported, ignore = map(seccomp.ERRNO, (errno.EPERM, errno.EOPNOTSUPP, 0))

    def add(action: int, names: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is an argument's index, a mask, and the value that the masked argument must have."""
        arguments = [seccomp.Arg(index, seccomp.MASKED_EQ, mask, value) for index, mask, value in conditions]
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # an older libseccomp lacks a few
                rules.add_rule(action, name, *arguments)

    def allow(names: str, *conditions: tuple[int, int, int]) -> None:
        add(seccomp.ALLOW, names, *conditions)

    allow(_ALWAYS)
    add(refuse, _REFUSED)
    add(ignore, _IGNORED)
    add(unsupported, "listxattr llistxattr flistxattr")  # whatever copies a file asks for them
    for value in _FCNTL_LOCKS:
        add(ignore, "fcntl", (1, _INT, value))
    if is_build:
        allow(f"{_FORKING} close_range fallocate statfs fstatfs")
        allow("clone", (0, _CLONE_NAMESPACES, 0))
        add(refuse, "socket")
        add(ignore, "utime utimes utimensat")
        add(ignore, "setresuid setresgid")  # make starts each command by setting the ids that it has
    else:
        add(refuse, f"{_FORKING} statfs fstatfs")  # the disk's free space would tell what a partner has written
        add(unsupported, "fallocate")  # it takes space quicker than the referee can look
        # All threads share one table of open files, which is where the referee looks for deleted ones.
        allow("clone", (0, _CLONE_THREAD | _CLONE_FILES | _CLONE_NAMESPACES, _CLONE_THREAD | _CLONE_FILES))
        allow("close_range", (2, _CLOSE_RANGE_UNSHARE, 0))
        add(refuse, "clone", (0, _CLONE_THREAD, 0))
        for name, times in _TIMES:  # Path.touch() makes its file only if it fails to set the time to now
            add(refuse, name, (times, _POINTER, 0))
            rules.add_rule(ignore, name, seccomp.Arg(times, seccomp.NE, 0))
        # With no tracer this fails too. Unlike an error, it gives way to the filter that lets the arena hear of it.
        rules.add_rule(seccomp.TRACE(0), "socket", seccomp.Arg(0, seccomp.EQ, socket.AF_INET))
        rules.add_rule(refuse, "socket", seccomp.Arg(0, seccomp.NE, socket.AF_INET))

    for name, flags in (("open", 1), ("openat", 2)):  # before ABI 3, Landlock lets O_RDONLY | O_TRUNC empty a file
        allow(name, (flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    allow("renameat2", (4, _RENAME_WHITEOUT, 0))  # that would make a file of which the arena does not hear
    for kind in (0, _MAP_SHARED, _MAP_ANONYMOUS):  # the kinds of map that RLIMIT_DATA counts, and read-only files
        allow("mmap", (3, _MAP_SHARED | _MAP_ANONYMOUS | _MAP_GROWSDOWN | _MAP_HUGETLB, kind))
    for name, index, values in (("fcntl", 1, _FCNTL), ("ioctl", 1, _IOCTL), ("prctl", 0, _PRCTL)):
        for value in values:
            allow(name, (index, _INT, value))
    # Java opens no file without one. With connect and sendmsg refused, a pair of streams is only a pipe to itself.
    allow("socketpair", (0, _INT, socket.AF_UNIX), (1, _SOCKET_TYPE, socket.SOCK_STREAM))
    allow("recvfrom getsockname getpeername shutdown")
    allow("sendto", (4, _POINTER, 0))  # with no address; asyncio wakes its loop this way
    if is_build:  # Rust learns through such a pair whether a process started
        allow("socketpair", (0, _INT, socket.AF_UNIX), (1, _SOCKET_TYPE, socket.SOCK_SEQPACKET))
    # Death by SIGKILL is taken for the host's doing. So a bot may send itself any signal that differs from that in
    # some bit, and set any limit but the one on CPU time, which sends it too.
    for bit in (1 << place for place in range(7)):
        allow("kill", (0, _INT, OWN_PID), (1, bit, ~signal.SIGKILL & bit))
        allow("tgkill", (0, _INT, OWN_PID), (2, bit, ~signal.SIGKILL & bit))
    for pid in (0, OWN_PID):
        allow("sched_getaffinity sched_getparam sched_getscheduler", (0, _INT, pid))
        allow("prlimit64", (0, _INT, pid), (2, _POINTER, 0))
        for bit in (1 << place for place in range(4)):
            allow("prlimit64", (0, _INT, pid), (1, bit, ~resource.RLIMIT_CPU & bit))
    # A negative clock id names a process, or with bit 2 one of the caller's own threads; -6 is the caller.
    for mask, value in ((1 << 31, 0), (1 << 31 | 4, 1 << 31 | 4), (_INT, -6 & _INT)):
        allow("clock_gettime clock_getres clock_nanosleep", (0, mask, value))
    return export_filter(rules)


def export_filter(rules: Any) -> bytes:
    """The BPF instructions of one of libseccomp's filters."""
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
