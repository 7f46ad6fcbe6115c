# The background model: when it learns, and how it is corrected at once.

cdef struct Light:
    # A grey level v becomes v + gain * v + offset.
    float gain, offset


cdef struct Background:
    Planes planes
    const Kernels* kernels
    unsigned char* spare_chroma
    # Seconds since the mixture was seeded, and the row pairs that learning is behind by.
    float age, owed
    int next_pair


# Each row is learned from this often, whatever the frame rate; that spreads the cost over frames.
cdef float VISIT_SECONDS = 0.6
# At a low frame rate learning slows, rather than take more of one frame than this.
cdef float MOST_SHARE = 0.07
# A new model is one noisy picture, so it first takes a few quick, large steps.
cdef float WARM_SECONDS = 0.2
cdef float WARM_VISIT_SECONDS = 0.1
cdef float MOST_GAIN = 0.45


cdef uint8_t* new_plane(Arena arena, int stride, int rows) except NULL:
    return <uint8_t*>arena.take(stride * (rows + 5)) + 2 * stride


cdef Background new_background(Arena arena, int width, int height, const Kernels* kernels) except *:
    cdef int stride = (width + TILE - 1) // TILE * TILE, pairs = (height + 1) // 2
    cdef Planes planes = Planes(
        width=width,
        height=height,
        stride=stride,
        coloured=False,
        luma=new_plane(arena, stride, height),
        previous=new_plane(arena, stride, height),
        chroma=new_plane(arena, stride, pairs),
        modes=<Modes*>arena.take(sizeof(Modes) * (stride // TILE) * 2 * pairs),
        mixed=<uint8_t*>arena.take(stride // TILE * 2 * pairs),
        chroma_mean=<int16_t*>arena.take(2 * stride * pairs),
        expected=new_plane(arena, stride, height),
        alternate=new_plane(arena, stride, height),
        tolerance=new_plane(arena, stride, height),
        expected_chroma=new_plane(arena, stride, pairs),
        luma_floor=0,
        chroma_floor=0,
    )
    return Background(planes, kernels, new_plane(arena, stride, pairs), 0, 0, 0)


cdef void reseed(Background* background) noexcept nogil:
    background.kernels.seed(&background.planes)
    background.age = 0


cdef void learn(Background* background, const Bits* frozen, float elapsed) noexcept nogil:
    cdef int pairs = (background.planes.height + 1) // 2
    cdef bint warming = background.age < WARM_SECONDS
    cdef float visit = WARM_VISIT_SECONDS if warming else VISIT_SECONDS
    background.age += elapsed
    background.owed += pairs * min(elapsed / visit, 1 if warming else MOST_SHARE)
    while background.owed >= 1:
        background.kernels.learn(
            &background.planes, frozen, background.next_pair, 1 if warming else 3
        )
        background.next_pair = (background.next_pair + 1) % pairs
        background.owed -= 1


cdef void expose(Background* background, Light light) noexcept nogil:
    """Apply a change of light to the whole model, in gains small enough for the kernel."""
    cdef float gain = light.gain, part
    while fabsf(gain) > MOST_GAIN:
        part = MOST_GAIN if gain > 0 else -MOST_GAIN
        background.kernels.expose(&background.planes, lrintf(part * 65536), 0)
        gain = (1 + gain) / (1 + part) - 1
    cdef int offset = lrintf(min(max(light.offset, -128), 128) * (1 << FRACTION))
    background.kernels.expose(&background.planes, lrintf(gain * 65536), offset)


cdef void absorb(Planes* planes, Run run) noexcept nogil:
    """Take what the picture shows along a run as the background."""
    cdef Modes* modes
    cdef int x, at, k
    for x in range(run.x0, run.x1):
        at = run.y * planes.stride + x
        modes = &planes.modes[at // TILE]
        modes.mean[0][x % TILE] = planes.luma[at] << FRACTION
        modes.weight[0][x % TILE] = FULL_WEIGHT
        modes.weight[1][x % TILE] = modes.weight[2][x % TILE] = 0
        planes.expected[at], planes.alternate[at] = planes.luma[at], 0
        at = chroma_index(planes, x, run.y)
        for k in range(at, at + 2):
            planes.expected_chroma[k] = planes.chroma[k]
            planes.chroma_mean[k] = planes.chroma[k] << FRACTION
