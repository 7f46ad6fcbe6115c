"""Connected regions (8-neighbour) of a packed mask, as runs."""

from libc.stdint cimport uint64_t

from edgegait._native.bitmask cimport lowest_bit, new_bits, pack
from edgegait._native.shapes cimport MAX_SIDE, union_of


cdef Blobs new_blobs(Arena arena, int width, int height) except *:
    cdef size_t most_runs = <size_t>((width + 1) // 2) * height
    return Blobs(
        <Blob*>arena.take(sizeof(Blob) * ((width + 1) // 2) * ((height + 1) // 2)),
        0,
        <Run*>arena.take(sizeof(Run) * most_runs),
        <Run*>arena.take(sizeof(Run) * most_runs),
        <int*>arena.take(sizeof(int) * most_runs),
    )


cdef inline int root_of(int* parents, int run) noexcept nogil:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


cdef inline int add_runs(const Bits* mask, int y, Run* runs, int count) noexcept nogil:
    cdef uint64_t bits, flips, inside = 0
    cdef int word, x
    for word in range(mask.stride):
        bits = mask.words[y * mask.stride + word]
        flips = bits ^ (bits << 1 | inside)
        while flips:
            x = 64 * word + lowest_bit(flips)
            flips &= flips - 1
            if inside:
                runs[count - 1].x1 = x
            else:
                runs[count] = Run(y, x, mask.width)
                count += 1
            inside ^= 1
    return count


cdef void find_blobs(const Bits* mask, Blobs* blobs) noexcept nogil:
    """Blobs come in the order of their first pixels."""
    cdef Run* runs = blobs.found
    cdef int* labels = blobs.labels
    cdef Blob* blob
    cdef Rect box
    cdef int y, i, other, mine, theirs, above, row_start = 0, count = 0
    for y in range(mask.height):
        above, row_start = row_start, count
        count = add_runs(mask, y, runs, count)
        for i in range(row_start, count):
            labels[i] = mine = i
            while above < row_start and runs[above].x1 < runs[i].x0:
                above += 1
            other = above
            while other < row_start and runs[other].x0 <= runs[i].x1:
                theirs = root_of(labels, other)
                labels[max(mine, theirs)] = min(mine, theirs)
                mine = min(mine, theirs)
                other += 1

    # A parent always comes before its child, so one pass turns parents into blob numbers.
    blobs.count = 0
    for i in range(count):
        box = Rect(runs[i].x0, runs[i].y, runs[i].x1, runs[i].y + 1)
        if labels[i] == i:
            labels[i] = blobs.count
            blobs.items[blobs.count] = Blob(box, 0, NULL, 0)
            blobs.count += 1
        else:
            labels[i] = labels[labels[i]]
        blob = &blobs.items[labels[i]]
        blob.box = union_of(blob.box, box)
        blob.area += box.x1 - box.x0
        blob.run_count += 1
    other = 0
    for i in range(blobs.count):
        blob = &blobs.items[i]
        blob.runs = blobs.grouped + other
        other += blob.run_count
        blob.run_count = 0
    for i in range(count):
        blob = &blobs.items[labels[i]]
        blob.runs[blob.run_count] = runs[i]
        blob.run_count += 1


def measure_blobs(const unsigned char[:, :] mask):
    """The x, y, width, height and area of each blob in a mask of bytes."""
    if max(mask.shape[0], mask.shape[1]) > MAX_SIDE:
        raise ValueError(f"a mask's sides may be at most {<int>MAX_SIDE} px")
    cdef Arena arena = Arena()
    cdef Bits bits = new_bits(arena, mask.shape[1], mask.shape[0])
    cdef Blobs blobs = new_blobs(arena, bits.width, bits.height)
    cdef Blob blob
    pack(mask, &bits)
    find_blobs(&bits, &blobs)
    return [
        (blob.box.x0, blob.box.y0, blob.box.x1 - blob.box.x0, blob.box.y1 - blob.box.y0, blob.area)
        for blob in blobs.items[:blobs.count]
    ]
