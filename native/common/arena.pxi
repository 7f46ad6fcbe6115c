# Memory that is taken at set-up and lives as long as its owner.

@cython.no_gc
cdef class Arena:
    def __cinit__(self):
        self.blocks = []

    def __dealloc__(self):
        for block in self.blocks or ():
            free(<void*><size_t>block)

    cdef void* take(self, size_t size) except NULL:
        """Zeroed bytes on a cache line. Pages that are never touched cost nothing."""
        cdef size_t block = <size_t>calloc(size + 63, 1)
        if not block:
            raise MemoryError
        self.blocks.append(block)
        return <void*>((block + 63) & ~<size_t>63)
