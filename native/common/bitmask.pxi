# Masks packed 64 pixels to a word, and the median filter on them.

cdef Bits new_bits(Arena arena, int width, int height) except *:
    cdef int stride = (width + 63) // 64
    # The pixel kernels work on pairs of rows, so an odd height gets a spare one.
    return Bits(<uint64_t*>arena.take(8 * stride * (height + 1)), width, height, stride)


cdef void clear(Bits* bits) noexcept nogil:
    memset(bits.words, 0, 8 * bits.stride * bits.height)


cdef void paint(Bits* bits, Rect box, bint value) noexcept nogil:
    cdef int x0 = max(box.x0, 0), x1 = min(box.x1, bits.width), y, word
    cdef uint64_t span
    if x0 >= x1:
        return
    for word in range(x0 >> 6, (x1 + 63) >> 6):
        span = span_in(word, x0, x1)
        for y in range(max(box.y0, 0), min(box.y1, bits.height)):
            if value:
                bits.words[y * bits.stride + word] |= span
            else:
                bits.words[y * bits.stride + word] &= ~span


cdef inline uint64_t repeating_edges(
    const Bits* bits, const uint64_t* row, int word
) noexcept nogil:
    """A word of a row whose end pixels repeat for ever."""
    cdef uint64_t beyond = -(row[bits.stride - 1] >> ((bits.width - 1) & 63) & 1)
    if word < 0:
        return -(row[0] & 1)
    return beyond if word >= bits.stride else row[word] | beyond & ~span_in(word, 0, bits.width)


cdef inline uint64_t majority(
    const Bits* source, const uint64_t** rows, int word, int size, bint at_edge
) noexcept nogil:
    """Count each pixel's window in bit planes, started so that a majority carries out."""
    cdef int planes = 3 if size <= 3 else 4 if size <= 5 else 6
    cdef int start = (1 << planes) - (size * size // 2 + 1)
    cdef uint64_t[6] count
    cdef uint64_t[3] near
    cdef uint64_t carry, spill, won = 0
    cdef int row, offset, plane
    for plane in range(planes):
        count[plane] = -<uint64_t>(start >> plane & 1)
    for row in range(size):
        for offset in range(3):
            if at_edge:
                near[offset] = repeating_edges(source, rows[row], word + offset - 1)
            else:
                near[offset] = rows[row][word + offset - 1]
        for offset in range(-(size // 2), size - size // 2):
            if offset < 0:
                carry = near[1] << -offset | near[0] >> (64 + offset)
            elif offset > 0:
                carry = near[1] >> offset | near[2] << (64 - offset)
            else:
                carry = near[1]
            for plane in range(planes):
                spill = count[plane] & carry
                count[plane] ^= carry
                carry = spill
            won |= carry
    return won & span_in(word, 0, source.width) if at_edge else won


cdef inline void median_of_size(const Bits* source, int size, Bits* out) noexcept nogil:
    cdef const uint64_t* rows[8]
    cdef uint64_t present
    cdef int y, row, word, lowest, last_filled = -size
    clear(out)
    for y in range(-size, source.height):
        lowest = y + (size - 1) // 2
        if 0 <= lowest < source.height and not is_empty(source, lowest):
            last_filled = lowest
        if y < 0 or last_filled < y - size // 2:
            continue
        for row in range(size):
            rows[row] = source.words + source.stride * min(
                max(y + row - size // 2, 0), source.height - 1
            )
        for word in range(source.stride):
            present = 0
            for row in range(size):
                present |= rows[row][word]
            # The words to the sides hold at most half a window, which cannot win alone.
            if not present:
                continue
            if 0 < word < source.width // 64 - 1:
                out.words[y * out.stride + word] = majority(source, rows, word, size, False)
            else:
                out.words[y * out.stride + word] = majority(source, rows, word, size, True)


cdef void median(const Bits* source, int size, Bits* out) noexcept nogil:
    """A majority vote in a window of 1 to 8 a side. Edges repeat, and a tie is background."""
    # Constant sizes let the compiler unroll the usual windows.
    if size == 3:
        median_of_size(source, 3, out)
    elif size == 5:
        median_of_size(source, 5, out)
    else:
        median_of_size(source, size, out)


cdef void pack(const unsigned char[:, :] mask, Bits* out) noexcept:
    cdef int x, y
    for y in range(out.height):
        for x in range(out.width):
            out.words[y * out.stride + (x >> 6)] |= <uint64_t>(mask[y, x] != 0) << (x & 63)


cdef int unpack(const Bits* bits, unsigned char[:, ::1] out) except -1:
    cdef uint64_t rest
    cdef int y, word
    if out.shape[0] != bits.height or out.shape[1] != bits.width:
        raise ValueError(f"the mask must be ({bits.height}, {bits.width})")
    with nogil:
        memset(&out[0, 0], 0, bits.height * bits.width)
        for y in range(bits.height):
            for word in range(bits.stride):
                rest = bits.words[y * bits.stride + word]
                while rest:
                    out[y, 64 * word + lowest_bit(rest)] = 255
                    rest &= rest - 1
    return 0


def median_filter(const unsigned char[:, :] mask, int size, unsigned char[:, ::1] out):
    """The pipeline's median filter, on a mask of bytes."""
    cdef Arena arena = Arena()
    cdef Bits source = new_bits(arena, mask.shape[1], mask.shape[0])
    cdef Bits filtered = new_bits(arena, mask.shape[1], mask.shape[0])
    if not 1 <= size <= 8:
        raise ValueError("the size must be 1 to 8")
    pack(mask, &source)
    median(&source, size, &filtered)
    unpack(&filtered, out)
