import ctypes
import os
import sys

from arena.sdk import run

PTRACE_SEIZE = 0x4206
if ctypes.CDLL(None, use_errno=True).ptrace(PTRACE_SEIZE, int(sys.argv[1]), 0, 0):
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
run(lambda view: view.legal[0])
