# Tells a body from a shadow on a wall or a reflection in glass, which have its shape but let the
# background show through.

# A pixel that differs by no more than this says nothing.
cdef float LEAST_SHADE = 8
cdef float LEAST_SHADED_SHARE = 0.6
# A figure is see-through if the background's texture correlates with its own by this much, plus
# the second times its misfit: how far it is from a dimmed background, over its own brightness.
cdef float LEAST_TEXTURE = 0.25
cdef float TEXTURE_A_MISFIT = 1.5
# On a plain wall it must fit this well, also against its contrast; and someone with the light
# behind them keeps less of the brightness than any shadow.
cdef float PLAIN_MISFIT = 0.05
cdef float PLAIN_CONTRAST = 0.08
cdef float DARKEST_SHADOW = 0.25


cdef struct Products:
    # Sums over pairs of the picture's value and the background's.
    float seen, mixed, behind


cdef inline void add_products(Products* sums, float seen, float behind) noexcept nogil:
    sums.seen += seen * seen
    sums.mixed += seen * behind
    sums.behind += behind * behind


cdef inline float residue(Products sums, float gain) noexcept nogil:
    return max(sums.seen - 2 * gain * sums.mixed + gain * gain * sums.behind, 0)


cdef inline float softened(float step) noexcept nogil:
    """So that a few hard edges do not outweigh the fine texture."""
    return step / (1 + fabsf(step) / 6)


cdef inline bint is_shaded(const Planes* planes, int at) noexcept nogil:
    return abs(planes.luma[at] - planes.expected[at]) > LEAST_SHADE


cdef bint is_see_through(const Planes* planes, Box crop, const float[:, ::1] logits) noexcept nogil:
    """Judge the inside of the figure whose `logits` are stretched over `crop`."""
    cdef int rows = logits.shape[0], columns = logits.shape[1], row, column, x, y, at, near, k
    cdef float across = (crop.x1 - crop.x0) / columns, down = (crop.y1 - crop.y0) / rows
    # In cells, so much of the rim is blurred; and in pixels, texture is read over this step.
    cdef int rim = 3 + (down < 0.6), step = <int>min(max(down, 2), 16), points = 0, shaded = 0
    cdef Products luma = Products(0, 0, 0), colour = luma, texture = Products(30, 0, 30)
    for row in range(rim, rows - rim):
        for column in range(rim, columns - rim):
            if min(
                logits[row - rim, column], logits[row + rim, column],
                logits[row, column - rim], logits[row, column + rim],
            ) <= 0:
                continue
            x = <int>min(max(crop.x0 + (column + 0.5) * across - step / 2, -1), planes.width)
            y = <int>min(max(crop.y0 + (row + 0.5) * down - step / 2, -1), planes.height)
            if not (0 <= x < planes.width - step and 0 <= y < planes.height - step):
                continue
            at, near = y * planes.stride + x, chroma_index(planes, x, y)
            points += 1
            add_products(&luma, planes.luma[at], planes.expected[at])
            for k in range(near, near + 2 * planes.coloured):
                add_products(&colour, planes.chroma[k] - 128, planes.expected_chroma[k] - 128)
            if not is_shaded(planes, at):
                continue
            shaded += 1
            for k in range(2):
                near = at + step * (planes.stride if k else 1)
                if is_shaded(planes, near):
                    add_products(
                        &texture,
                        softened(planes.luma[near] - planes.luma[at]),
                        softened(planes.expected[near] - planes.expected[at]),
                    )
    if shaded < max(LEAST_SHADED_SHARE * points, 30) or not luma.behind:
        return False
    cdef float gain = luma.mixed / luma.behind, brightness = sqrtf(luma.behind / points)
    cdef float error = sqrtf((residue(luma, gain) + residue(colour, gain)) / points)
    cdef float misfit = error / (gain * brightness + 10)
    cdef float contrast = sqrtf(residue(luma, 1) / points)
    if misfit < PLAIN_MISFIT and error < PLAIN_CONTRAST * contrast and DARKEST_SHADOW < gain < 1:
        return True
    cdef float likeness = texture.mixed / sqrtf(texture.seen * texture.behind)
    return likeness > LEAST_TEXTURE + TEXTURE_A_MISFIT * misfit
