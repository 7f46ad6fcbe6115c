cdef class Arena:
    cdef list blocks

    cdef void* take(self, size_t size) except NULL
