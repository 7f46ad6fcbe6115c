from libc.stdint cimport uint64_t

from edgegait._native.shapes cimport Rect, Run

cdef class Arena:
    cdef list blocks

    cdef void* take(self, size_t size) except NULL


cdef extern from * nogil:
    int count_bits "__builtin_popcountll"(uint64_t)
    int lowest_bit "__builtin_ctzll"(uint64_t)
    void prefetch "__builtin_prefetch"(const void*)


cdef struct Bits:
    # One bit a pixel, lowest bit leftmost; bits past the width are 0. The stride counts words.
    uint64_t* words
    int width, height, stride


cdef Bits new_bits(Arena arena, int width, int height) except *
cdef void clear(Bits* bits) noexcept nogil
cdef void paint(Bits* bits, Rect box, bint value) noexcept nogil
cdef void median(const Bits* source, int size, Bits* out) noexcept nogil
cdef void pack(const unsigned char[:, :] mask, Bits* out) noexcept
cdef int unpack(const Bits* bits, unsigned char[:, ::1] out) except -1


cdef inline bint bit_at(const Bits* bits, int x, int y) noexcept nogil:
    return bits.words[y * bits.stride + (x >> 6)] >> (x & 63) & 1


cdef inline uint64_t span_in(int word, int x0, int x1) noexcept nogil:
    """The bits of a word that lie in x0 to x1, which must reach into it."""
    cdef uint64_t ones = ~<uint64_t>0
    return ones << max(x0 - 64 * word, 0) & ones >> max(64 * word + 64 - x1, 0)


cdef inline uint64_t widened(const uint64_t* row, int word, int stride) noexcept nogil:
    """A word with each set bit spread one pixel to each side."""
    cdef uint64_t bits = row[word] | row[word] << 1 | row[word] >> 1
    if word > 0:
        bits |= row[word - 1] >> 63
    if word + 1 < stride:
        bits |= row[word + 1] << 63
    return bits


cdef inline int count_in_run(const Bits* bits, Run run) noexcept nogil:
    cdef int word, count = 0
    for word in range(run.x0 >> 6, (run.x1 + 63) >> 6):
        count += count_bits(bits.words[run.y * bits.stride + word] & span_in(word, run.x0, run.x1))
    return count


cdef inline void erase_run(Bits* bits, Run run) noexcept nogil:
    cdef int word
    for word in range(run.x0 >> 6, (run.x1 + 63) >> 6):
        bits.words[run.y * bits.stride + word] &= ~span_in(word, run.x0, run.x1)


cdef inline bint is_empty(const Bits* bits, int y) noexcept nogil:
    cdef const uint64_t* row = bits.words + y * bits.stride
    cdef uint64_t present = 0
    cdef Py_ssize_t word
    for word in range(bits.stride):
        present |= row[word]
    return not present


cdef struct Blob:
    Rect box
    int area
    # Its runs, in row order.
    Run* runs
    int run_count


cdef struct Blobs:
    Blob* items
    int count
    Run* found
    int* labels
    int* parents
    Run* grouped


cdef Blobs new_blobs(Arena arena, int width, int height) except *
cdef void find_blobs(const Bits* mask, Blobs* blobs) noexcept nogil
cdef int add_runs(const Bits* mask, Run span, Run* runs, int count) noexcept nogil
cdef int gather_body(Blobs* blobs, int count) noexcept nogil
