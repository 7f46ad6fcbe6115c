# The features of one aligned silhouette. A single mask is all edge, so beside the block DCT of its
# picture they hold the block DCT of its two sides, and block means of the way its edge runs.

from libc.math cimport fabsf
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memset

cdef enum:
    # The middle columns of the picture, which hold all but the longest strides.
    SPAN = 64
    SIDE_MARGIN = 12
    HALF_ROWS = 64
    HALF_SPAN = 32
    DIRECTIONS = 8
    BODY_ROWS = 12
    BODY_COLUMNS = 4
    HEAD_ROWS = 6
    HEAD_COLUMNS = 5
    PROFILES = 5
    HALF_BLOCKS = 32
    HALF_COEFFICIENTS = 6
    SHAPE_FEATURES = 32 * 6 + (12 * 4 + 6 * 5) * 8 + 5 * (21 * 3 + 15 * 2)

SILHOUETTE_FEATURES = SHAPE_FEATURES

ctypedef uint8_t[SPAN] Row
ctypedef float[GEI_WIDTH] HalfRow

cdef int[HALF_BLOCKS] half_blocks = [block // 4 * 11 + block % 4 for block in range(HALF_BLOCKS)]


cdef void describe_silhouette(const uint8_t* aligned, float* out) noexcept nogil:
    """Write SHAPE_FEATURES values. A mirror image gives the same ones."""
    # Both have a black row above and below.
    cdef Row[GEI_HEIGHT + 2] body
    cdef HalfRow[HALF_ROWS + 2] half
    cdef float head = face_left(aligned, body)
    halve(body, half)
    transform(&half[1][1], half_blocks, HALF_BLOCKS, HALF_COEFFICIENTS, out)
    out = add_edges(half, head / 2, out + HALF_BLOCKS * HALF_COEFFICIENTS)
    add_profiles(body + 1, out)


cdef float middle_of(const uint8_t* aligned, int top, int bottom) noexcept nogil:
    """How far right of the centre these rows' mass lies."""
    cdef uint16_t[SPAN] columns
    cdef int x, y, mass = 1, moment = 0
    memset(columns, 0, sizeof(columns))
    for y in range(top, bottom):
        for x in range(SPAN):
            columns[x] += aligned[y * GEI_WIDTH + SIDE_MARGIN + x]
    for x in range(SPAN):
        mass += 2 * columns[x]
        moment += (2 * x + 1 - SPAN) * columns[x]
    return <float>moment / mass


cdef float face_left(const uint8_t* aligned, Row* body) noexcept nogil:
    """Copy the picture so that the head lies left of the chest. Returns where the head is."""
    cdef float head = middle_of(aligned, 0, 16)
    cdef bint mirrored = head > middle_of(aligned, 22, 44)
    cdef const uint8_t* row
    cdef int x, y
    memset(body[0], 0, SPAN)
    memset(body[GEI_HEIGHT + 1], 0, SPAN)
    for y in range(GEI_HEIGHT):
        row = aligned + y * GEI_WIDTH + SIDE_MARGIN
        if mirrored:
            for x in range(SPAN):
                body[y + 1][x] = row[SPAN - 1 - x]
        else:
            for x in range(SPAN):
                body[y + 1][x] = row[x]
    return -head if mirrored else head


cdef void halve(const Row* body, HalfRow* half) noexcept nogil:
    """Smooth and shrink into rows 1 to 64 and columns 1 to 32."""
    cdef uint16_t[SPAN + 2] line
    cdef int x, y
    memset(half, 0, sizeof(HalfRow) * (HALF_ROWS + 2))
    line[0] = line[SPAN + 1] = 0
    for y in range(HALF_ROWS):
        for x in range(SPAN):
            line[x + 1] = (
                body[2 * y][x] + 3 * (body[2 * y + 1][x] + body[2 * y + 2][x]) + body[2 * y + 3][x]
            )
        for x in range(HALF_SPAN):
            half[y + 1][x + 1] = <float>(1.0 / (64 * 255)) * (
                line[2 * x] + 3 * (line[2 * x + 1] + line[2 * x + 2]) + line[2 * x + 3]
            )


cdef struct Edge:
    # A gradient, as parts of the nearest upright or level direction and the nearest diagonal.
    int straight, diagonal
    float along_straight, along_diagonal


cdef inline void share_out(
    Edge edge, float row, float column, float* cells, int columns
) noexcept nogil:
    """Add an edge to the four cells around it."""
    cdef int top = <int>row, left = <int>column, down, right
    cdef float weight
    cdef float* cell
    row -= top
    column -= left
    for down in range(2):
        for right in range(2):
            weight = (row if down else 1 - row) * (column if right else 1 - column)
            cell = cells + ((top + down) * (columns + 2) + left + right) * DIRECTIONS
            cell[edge.straight] += weight * edge.along_straight
            cell[edge.diagonal] += weight * edge.along_diagonal


cdef float* copy_inner(const float* cells, int rows, int columns, float* out) noexcept nogil:
    cdef int y, i
    for y in range(1, rows + 1):
        for i in range(columns * DIRECTIONS):
            out[i] = cells[(y * (columns + 2) + 1) * DIRECTIONS + i]
        out += columns * DIRECTIONS
    return out


cdef float* add_edges(const HalfRow* half, float head, float* out) noexcept nogil:
    """A grid over the body, and a finer one that is centred on the head."""
    cdef float[(BODY_ROWS + 2) * (BODY_COLUMNS + 2) * DIRECTIONS] body_cells
    cdef float[(HEAD_ROWS + 2) * (HEAD_COLUMNS + 2) * DIRECTIONS] head_cells
    cdef float[HALF_SPAN] strength
    cdef int[HALF_SPAN] columns
    cdef float across, down, row, column, middle = 0.5
    cdef Edge edge
    cdef int x, y, i, count
    memset(body_cells, 0, sizeof(body_cells))
    memset(head_cells, 0, sizeof(head_cells))
    for y in range(HALF_ROWS):
        for x in range(HALF_SPAN):
            strength[x] = (
                fabsf(half[y + 1][x + 2] - half[y + 1][x])
                + fabsf(half[y + 2][x + 1] - half[y][x + 1])
            )
        count = 0
        for x in range(HALF_SPAN):
            columns[count] = x
            count += strength[x] > <float>0.02
        for i in range(count):
            x = columns[i]
            across, down = half[y + 1][x + 2] - half[y + 1][x], half[y + 2][x + 1] - half[y][x + 1]
            edge.straight = (across < 0) if fabsf(across) > fabsf(down) else 2 + (down < 0)
            edge.diagonal = 4 + (across < 0) + 2 * (down < 0)
            edge.along_straight = fabsf(fabsf(across) - fabsf(down))
            edge.along_diagonal = <float>1.414 * min(fabsf(across), fabsf(down))
            row, column = (y + middle) * BODY_ROWS / 64 + middle, (x + middle) / 8 + middle
            share_out(edge, row, column, body_cells, BODY_COLUMNS)
            row, column = (y + middle) / 3 + middle, (x + middle - 16 - head) * 2 / 7 + 3
            if row < HEAD_ROWS + 1 and 0 < column < HEAD_COLUMNS + 1:
                share_out(edge, row, column, head_cells, HEAD_COLUMNS)
    out = copy_inner(body_cells, BODY_ROWS, BODY_COLUMNS, out)
    return copy_inner(head_cells, HEAD_ROWS, HEAD_COLUMNS, out)


cdef void add_profiles(const Row* body, float* out) noexcept nogil:
    """The block DCT down the rows of each side's reach, their sum and difference, and the area."""
    cdef float[PROFILES][GEI_HEIGHT] profiles
    cdef float[HALF_ROWS] pairs
    cdef uint8_t[SPAN][GEI_HEIGHT] columns
    cdef uint8_t[2][GEI_HEIGHT] brightest
    cdef uint16_t[3][GEI_HEIGHT] sums
    cdef int x, y, kind, block
    memset(brightest, 0, sizeof(brightest))
    memset(sums, 0, sizeof(sums))
    # Turned on its side, all the rows go together, which vectorises.
    for y in range(GEI_HEIGHT):
        for x in range(SPAN):
            columns[x][y] = body[y][x]
    for x in range(SPAN):
        for y in range(GEI_HEIGHT):
            brightest[0][y] = max(brightest[0][y], columns[x][y])
            brightest[1][y] = max(brightest[1][y], columns[SPAN - 1 - x][y])
            sums[0][y] += brightest[0][y]
            sums[1][y] += brightest[1][y]
            sums[2][y] += columns[x][y]
    for y in range(GEI_HEIGHT):
        for kind in range(2):
            profiles[kind][y] = (sums[kind][y] - HALF_SPAN * brightest[0][y]) / <float>255
        profiles[2][y] = profiles[0][y] + profiles[1][y]
        profiles[3][y] = profiles[0][y] - profiles[1][y]
        profiles[4][y] = sums[2][y] / <float>255
    for kind in range(PROFILES):
        for block in range(16):
            out = add_block(&profiles[kind][8 * block], 0, out)
        # Over the head and neck, blocks overlap.
        for block in range(5):
            out = add_block(&profiles[kind][8 * block + 4], 0, out)
        for y in range(HALF_ROWS):
            pairs[y] = profiles[kind][2 * y] + profiles[kind][2 * y + 1]
        for block in range(15):
            out = add_block(&pairs[4 * block], 1, out)


cdef inline float* add_block(const float* values, int first, float* out) noexcept nogil:
    """The DCT coefficients of eight values, from `first` to the third."""
    cdef int k, i
    cdef float total
    for k in range(first, 3):
        total = 0
        for i in range(8):
            total += basis[k][i] * values[i]
        out[k - first] = total
    return out + 3 - first


def describe_silhouettes(const uint8_t[:, :, ::1] pictures not None, float[:, ::1] out not None):
    cdef Py_ssize_t i
    if pictures.shape[1] != GEI_HEIGHT or pictures.shape[2] != GEI_WIDTH:
        raise ValueError("pictures must be (N, 128, 88)")
    if out.shape[0] != pictures.shape[0] or out.shape[1] != SHAPE_FEATURES:
        raise ValueError(f"out must be (N, {SILHOUETTE_FEATURES})")
    with nogil:
        for i in range(pictures.shape[0]):
            describe_silhouette(&pictures[i, 0, 0], &out[i, 0])
