# Connected regions (8-neighbour) of a packed mask, as runs.

cdef Blobs new_blobs(Arena arena, int width, int height) except *:
    cdef size_t most_runs = <size_t>((width + 1) // 2) * height
    return Blobs(
        items=<Blob*>arena.take(sizeof(Blob) * ((width + 1) // 2) * ((height + 1) // 2)),
        count=0,
        found=<Run*>arena.take(sizeof(Run) * most_runs),
        labels=<int*>arena.take(sizeof(int) * most_runs),
        parents=<int*>arena.take(sizeof(int) * most_runs),
        grouped=<Run*>arena.take(sizeof(Run) * most_runs),
    )


cdef inline int root_of(int* parents, int label) noexcept nogil:
    while parents[label] != label:
        parents[label] = parents[parents[label]]
        label = parents[label]
    return label


cdef int add_runs(const Bits* mask, Run span, Run* runs, int count) noexcept nogil:
    """Append the runs of the mask that lie within a span of one row."""
    cdef const uint64_t* row = mask.words + span.y * mask.stride
    cdef uint64_t bits, flips, inside = 0
    cdef int word, x
    for word in range(span.x0 >> 6, (span.x1 + 63) >> 6):
        if not row[word] | inside:
            continue
        bits = row[word] & span_in(word, span.x0, span.x1)
        flips = bits ^ (bits << 1 | inside)
        while flips:
            x = 64 * word + lowest_bit(flips)
            flips &= flips - 1
            if inside:
                runs[count - 1].x1 = x
            else:
                runs[count] = Run(span.y, x, span.x1)
                count += 1
            inside ^= 1
    return count


cdef int label_runs(const Run* runs, int count, int* labels, int* parents) noexcept nogil:
    """Give each run a label that it shares, through `parents`, with the runs that it touches."""
    cdef int i, x0, x1, y, label, other, above = 0, row_start = 0, used = 0
    for i in range(count):
        y, x0, x1 = runs[i].y, runs[i].x0, runs[i].x1
        if y != runs[row_start].y:
            above = row_start if runs[row_start].y == y - 1 else i
            row_start = i
        while above < row_start and runs[above].x1 < x0:
            above += 1
        if above == row_start or runs[above].x0 > x1:
            labels[i] = parents[used] = used
            used += 1
            continue
        labels[i] = labels[above]
        while runs[above].x1 < x1 and above + 1 < row_start and runs[above + 1].x0 <= x1:
            above += 1
            label, other = root_of(parents, labels[i]), root_of(parents, labels[above])
            parents[max(label, other)] = min(label, other)
    return used


cdef void join_runs(Blobs* blobs, int count) noexcept nogil:
    """Join the first `count` found runs into blobs, in the order of their first pixels."""
    cdef const Run* runs = blobs.found
    cdef int* labels = blobs.labels
    cdef int* numbers = blobs.parents
    cdef Blob* items = blobs.items
    cdef Blob* blob
    cdef int i, k, area, grouped = 0
    blobs.count = 0
    # A parent always comes before its child, so one pass turns parents into blob numbers.
    for i in range(label_runs(runs, count, labels, numbers)):
        if numbers[i] == i:
            numbers[i], items[blobs.count].run_count = blobs.count, 0
            blobs.count += 1
        else:
            numbers[i] = numbers[numbers[i]]
    for i in range(count):
        items[numbers[labels[i]]].run_count += 1
    # Each blob's runs are filled from the back.
    for i in range(blobs.count):
        grouped += items[i].run_count
        items[i].runs = blobs.grouped + grouped
    for i in range(count - 1, -1, -1):
        blob = &items[numbers[labels[i]]]
        blob.runs -= 1
        blob.runs[0] = runs[i]
    for i in range(blobs.count):
        blob, area = &items[i], 0
        for k in range(blob.run_count):
            area += blob.runs[k].x1 - blob.runs[k].x0
        blob.box, blob.area = bounds_of(blob.runs, blob.run_count), area


cdef void find_blobs(const Bits* mask, Blobs* blobs) noexcept nogil:
    cdef int y, count = 0
    for y in range(mask.height):
        if not is_empty(mask, y):
            count = add_runs(mask, Run(y, 0, mask.width), blobs.found, count)
    join_runs(blobs, count)


cdef int gather_body(Blobs* blobs, int count) noexcept nogil:
    """Keep the found runs of the largest blob and of sizeable others. Returns how many."""
    cdef int i, largest = 0, kept = 0
    join_runs(blobs, count)
    for i in range(blobs.count):
        largest = max(largest, blobs.items[i].area)
    for i in range(count):
        if 25 * blobs.items[blobs.parents[blobs.labels[i]]].area >= largest:
            blobs.found[kept] = blobs.found[i]
            kept += 1
    return kept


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
