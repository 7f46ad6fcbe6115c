# A walk's period and direction, fitted to poses at any times, so dropped frames do not matter.

cdef struct Rhythm:
    # Seconds a cycle; the share of the legs' motion that it explains; that motion's size.
    float period, clarity, swing


cdef struct Line:
    double mean, slope, squares


cdef struct Course:
    # Body heights a second, to the right and toward the camera.
    float across, toward
    # How far the head and the height stray from a straight line, in body heights.
    float bounce, stretch
    # Straight lines through the poses, whose means are at time `middle`.
    double middle
    Line x, height, size


cdef enum:
    TURN = 1024
    QUARTER = 256
    MAX_PERIODS = 48
    MAX_POSES = 128
    # A sine and a cosine at each of the two rates; the signals and a constant.
    WAVES = 4
    TERMS = 6

cdef float PERIOD_STEP = 1.05
cdef float USUAL_PERIOD = 1.08
cdef float WALKING_BOB = 0.011
# Over a short time, the two waves of a long period are nearly one and could fit anything.
cdef float RIDGE = 0.15
cdef float OTHER_RATE_WEIGHT = 0.8
cdef float[TURN] sines
sines[:] = [sin(2 * M_PI * angle / TURN) for angle in range(TURN)]


cdef float fit_period(
    const float* times, float[MAX_POSES][TERMS] terms, int count, float period
) noexcept nogil:
    """The signals' sum of squares that waves at the step and cycle rates explain, weighted."""
    cdef float[WAVES + TERMS][WAVES] sums
    cdef float[WAVES] waves
    cdef float speed = TURN / period, total = 0, pivot
    cdef int i, k, row
    cdef unsigned phase
    memset(sums, 0, sizeof(sums))
    for i in range(count):
        phase = <int>(times[i] * speed)
        for k in range(2):
            waves[k] = sines[(2 * phase + k * QUARTER) % TURN]
            waves[2 + k] = sines[(phase + k * QUARTER) % TURN]
        for row in range(WAVES):
            for k in range(WAVES):
                sums[row][k] += waves[row] * waves[k]
        for row in range(TERMS):
            for k in range(WAVES):
                sums[WAVES + row][k] += terms[i][row] * waves[k]
    # Least squares by elimination: take out the mean, then each wave in turn.
    for row in range(WAVES):
        for k in range(WAVES):
            sums[row][k] -= sums[WAVES + SIGNALS][row] * sums[WAVES + SIGNALS][k] / count
    for i in range(WAVES):
        pivot = sums[i][i] + RIDGE * count
        for row in range(SIGNALS):
            total += sums[WAVES + row][i] ** 2 / pivot * (
                1 if (row >= LEAD) == (i >= 2) else OTHER_RATE_WEIGHT
            )
        for row in range(i + 1, WAVES + SIGNALS):
            for k in range(i + 1, WAVES):
                sums[row][k] -= sums[row][i] * sums[i][k] / pivot
    return total


cdef void isolate_bob(
    const Pose** poses, const float* times, float[MAX_POSES][TERMS] terms, int count
) noexcept nogil:
    """Take the path's slope and curve out of the head's height, and scale it to the body."""
    cdef float[MAX_POSES] trend
    cdef float mean, along, norm
    cdef int i, power
    for power in range(2):
        mean = along = norm = 0
        for i in range(count):
            trend[i] = trend[i] * trend[i] if power else times[i]
            mean += trend[i] / count
        for i in range(count):
            trend[i] -= mean
            along += trend[i] * terms[i][BOB]
            norm += trend[i] * trend[i]
        for i in range(count):
            terms[i][BOB] -= trend[i] * along / (norm + 1e-9)
    norm = 1e-9
    for i in range(count):
        terms[i][BOB] /= poses[i].height
        norm += terms[i][BOB] * terms[i][BOB] / count
    # More than a walker's bob is a ragged mask or a swaying camera, and must not drown the legs.
    for i in range(count):
        terms[i][BOB] *= min(WALKING_BOB * WALKING_BOB / norm, 1)


cdef Rhythm find_rhythm(
    const Pose** poses, int count, float shortest, float longest
) noexcept nogil:
    """From the side the legs spread once a step; from the front the lower foot alternates.

    Between the two, every signal has some of both rates.
    """
    cdef float[MAX_POSES] times
    cdef float[MAX_POSES][TERMS] terms
    cdef float[MAX_PERIODS] scores
    cdef float mean, total = 1e-9, period = shortest, bend, score, best_score = -1, unusual
    cdef Rhythm rhythm = Rhythm(shortest, 0, 0)
    cdef int i, signal, tried = 0, best = 0
    for i in range(count):
        times[i], terms[i][SIGNALS] = poses[i].time - poses[0].time, 1
    for signal in range(SIGNALS):
        mean = 0
        for i in range(count):
            mean += poses[i].signals[signal]
        for i in range(count):
            terms[i][signal] = poses[i].signals[signal] - mean / count
        if signal == BOB:
            isolate_bob(poses, times, terms, count)
        for i in range(count):
            total += terms[i][signal] * terms[i][signal]
    while period <= longest and tried < MAX_PERIODS:
        scores[tried] = fit_period(times, terms, count, period)
        # Half or twice the period can fit as well; the usual pace of walking settles it.
        unusual = 2 * (period - USUAL_PERIOD) / (period + USUAL_PERIOD)
        score = scores[tried] * (1 - 0.85 * unusual * unusual)
        if score > best_score:
            best, best_score, rhythm.period = tried, score, period
        tried += 1
        period *= PERIOD_STEP
    rhythm.swing = sqrt(total / count)
    # A best fit at either end means that the true period lies outside the range.
    if 0 < best < tried - 1:
        bend = min(scores[best - 1] - 2 * scores[best] + scores[best + 1], -1e-9)
        bend = min(max((scores[best - 1] - scores[best + 1]) / (2 * bend), -1), 1)
        rhythm.period *= 1 + (PERIOD_STEP - 1) * bend
        rhythm.clarity = (1 + 2 * RIDGE) * scores[best] / total
    return rhythm


cdef inline void add_point(Line* line, double time, double value) noexcept nogil:
    line.mean += value
    line.slope += time * value
    line.squares += value * value


cdef Course find_course(const Pose** poses, int count, float focal_length) noexcept nogil:
    cdef Line[4] lines
    cdef double time, middle = 0, spread = 1e-9
    cdef int i
    memset(lines, 0, sizeof(lines))
    for i in range(count):
        middle += (poses[i].time - poses[0].time) / count
    middle += poses[0].time
    for i in range(count):
        time = poses[i].time - middle
        spread += time * time
        add_point(&lines[0], time, poses[i].x)
        add_point(&lines[1], time, poses[i].top)
        add_point(&lines[2], time, poses[i].height)
        add_point(&lines[3], time, poses[i].size)
    for i in range(4):
        lines[i].mean /= count
        lines[i].slope /= spread
        lines[i].squares -= count * lines[i].mean ** 2 + spread * lines[i].slope ** 2
    cdef Line x = lines[0], top = lines[1], height = lines[2], size = lines[3]
    # Bending or raising an arm changes height or area, but only distance changes both alike.
    cdef double taller = height.slope / height.mean, larger = size.slope / size.mean
    cdef double nearer = 0
    if taller * larger > 0:
        nearer = taller if fabs(taller) < 1.5 * fabs(larger) else larger
    # A level camera sees depth as growth, and a high one as feet moving down the picture.
    cdef double by_growth = nearer * focal_length / height.mean
    cdef double by_feet = (top.slope + height.slope) / height.mean
    return Course(
        across=x.slope / height.mean,
        toward=0.7 * by_growth + 1.5 * by_feet,
        bounce=sqrt(max(top.squares, 0) / count) / height.mean,
        stretch=sqrt(max(height.squares, 0) / count) / height.mean,
        middle=middle,
        x=x,
        height=height,
        size=size,
    )
