# What buffers.py is to the interpreter, for the compiler.

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.string cimport memcpy

cdef inline Py_ssize_t put(bytearray text, Py_ssize_t at, bytes piece) except -1:
    cdef Py_ssize_t size = PyBytes_GET_SIZE(piece)
    if at + size > PyByteArray_GET_SIZE(text) and PyByteArray_Resize(text, 2 * (at + size)) < 0:
        raise MemoryError
    memcpy(PyByteArray_AS_STRING(text) + at, PyBytes_AS_STRING(piece), size)
    return at + size

cdef inline bytes cut(bytearray text, Py_ssize_t start, Py_ssize_t end):
    return PyBytes_FromStringAndSize(PyByteArray_AS_STRING(text) + start, end - start)
