# Any layout of the caller's pixels becomes aligned luma and 4:2:0 chroma.

cdef inline void gather_every(
    const uint8_t* source, ptrdiff_t step, int count, uint8_t* out
) noexcept nogil:
    cdef int i
    for i in range(count):
        out[i] = source[i * step]


cdef inline const uint8_t* gathered(
    const uint8_t* source, ptrdiff_t step, int count, uint8_t* spare
) noexcept nogil:
    """Contiguous bytes: the source's own, or a copy. Constant steps vectorise."""
    if step == 1:
        return source
    if step == 2:
        gather_every(source, 2, count, spare)
    elif step == 4:
        gather_every(source, 4, count, spare)
    else:
        gather_every(source, step, count, spare)
    return spare


cdef void read_grey(Planes* planes, const Strided* view) noexcept nogil:
    cdef uint8_t* out
    cdef const uint8_t* row
    cdef int y
    for y in range(planes.height):
        out = planes.luma + y * planes.stride
        row = gathered(view.data + y * view.row_step, view.column_step, planes.width, out)
        if row != out:
            memcpy(out, row, planes.width)


cdef void read_chroma(Planes* planes, const Strided* u, const Strided* v) noexcept nogil:
    cdef uint8_t[2][4096] spare
    cdef const uint8_t* u_row
    cdef const uint8_t* v_row
    cdef uint8_t* out
    cdef int x, y, count = (planes.width + 1) // 2
    for y in range((planes.height + 1) // 2):
        u_row = gathered(u.data + y * u.row_step, u.column_step, count, spare[0])
        v_row = gathered(v.data + y * v.row_step, v.column_step, count, spare[1])
        out = planes.chroma + y * planes.stride
        for x in range(count):
            out[2 * x] = u_row[x]
            out[2 * x + 1] = v_row[x]


cdef inline uint8_t mean_of(uint8_t a, uint8_t b) noexcept nogil:
    return (a + b + 1) >> 1


cdef inline void convert_every(
    const uint8_t* source,
    ptrdiff_t step,
    ptrdiff_t channel,
    int count,
    uint8_t[3][TILE] out,
) noexcept nogil:
    """Luma, U and V close to BT.601, from averages alone so that they stay in bytes."""
    cdef uint8_t blue, green, red, luma
    cdef int i
    for i in range(count):
        blue = source[i * step]
        green = source[i * step + channel]
        red = source[i * step + 2 * channel]
        luma = mean_of(green, mean_of(red, mean_of(blue, mean_of(green, red))))
        out[0][i] = luma
        out[1][i] = mean_of(blue, ~luma)
        out[2][i] = mean_of(red, ~luma)


cdef void read_bgr(Planes* planes, const Strided* view) noexcept nogil:
    cdef uint8_t[2][3][TILE] yuv
    cdef uint8_t[TILE] chroma
    cdef const uint8_t* source
    cdef int pair, tile, row, y, i, count
    for pair in range((planes.height + 1) // 2):
        for tile in range(planes.stride // TILE):
            count = min(<int>TILE, planes.width - tile * TILE)
            for row in range(2):
                y = min(2 * pair + row, planes.height - 1)
                source = view.data + y * view.row_step + tile * TILE * view.column_step
                if count == TILE and view.column_step == 3 and view.channel_step == 1:
                    convert_every(source, 3, 1, TILE, yuv[row])
                elif count == TILE and view.column_step == 3 and view.channel_step == -1:
                    convert_every(source, 3, -1, TILE, yuv[row])
                elif count == TILE and view.column_step == 4 and view.channel_step == 1:
                    convert_every(source, 4, 1, TILE, yuv[row])
                else:
                    memset(yuv[row][0], 0, TILE)
                    memset(yuv[row][1], 128, 2 * TILE)
                    convert_every(source, view.column_step, view.channel_step, count, yuv[row])
                memcpy(planes.luma + y * planes.stride + tile * TILE, yuv[row][0], TILE)
            for i in range(TILE):
                yuv[0][1][i] = mean_of(yuv[0][1][i], yuv[1][1][i])
                yuv[0][2][i] = mean_of(yuv[0][2][i], yuv[1][2][i])
            pair_up(yuv[0][1], yuv[0][2], chroma)
            memcpy(planes.chroma + pair * planes.stride + tile * TILE, chroma, TILE)


cdef inline void pair_up(const uint8_t* u, const uint8_t* v, uint8_t* out) noexcept nogil:
    """Halve U and V and interleave them, two bytes to a lane so that nothing is shuffled."""
    cdef uint16_t[3][HALF_TILE] lanes
    cdef uint16_t u_sum, v_sum
    cdef int i
    memcpy(lanes[0], u, TILE)
    memcpy(lanes[1], v, TILE)
    for i in range(HALF_TILE):
        u_sum = (lanes[0][i] & 255) + (lanes[0][i] >> 8)
        v_sum = (lanes[1][i] & 255) + (lanes[1][i] >> 8)
        lanes[2][i] = u_sum >> 1 | <uint16_t>(v_sum >> 1 << 8)
    memcpy(out, lanes[2], TILE)
