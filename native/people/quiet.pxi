import threading

from libc.stdio cimport FILE, fopen, stderr

cdef FILE* nowhere = fopen("/dev/null", "we")
cdef object turn = threading.Lock()


def without_c_messages(call):
    """Drop what C's own stream prints meanwhile. Python's, and the file behind it, stay as is."""
    global stderr
    cdef FILE* usual
    with turn:
        usual, stderr = stderr, nowhere if nowhere else stderr
        try:
            call()
        finally:
            stderr = usual
