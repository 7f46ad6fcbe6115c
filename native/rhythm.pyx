"""A walk's period and direction, fitted to poses at any times, so dropped frames do not matter."""

from libc.math cimport M_PI, fabs, sin, sqrt
from libc.string cimport memset

from edgegait._native.pose cimport FOOTING, LEAD, SIGNALS, SPREAD

cdef enum:
    TURN = 1024
    QUARTER = 256
    MAX_PERIODS = 48
    MAX_POSES = 128

cdef float PERIOD_STEP = 1.05
cdef float[TURN + QUARTER] sines
sines[:] = [sin(2 * M_PI * angle / TURN) for angle in range(TURN + QUARTER)]


cdef struct Wave:
    # Sums of a cosine and a sine over the poses.
    float c, s, cc, cs


cdef inline void add_phase(Wave* wave, float c, float s) noexcept nogil:
    wave.c += c
    wave.s += s
    wave.cc += c * c
    wave.cs += c * s


cdef inline float explained(Wave wave, int count, float by_cosine, float by_sine) noexcept nogil:
    """The sum of squares that a least-squares sinusoid takes from a signal of zero mean."""
    cdef float cc = wave.cc - wave.c * wave.c / count, cs = wave.cs - wave.c * wave.s / count
    cdef float ss = count - wave.cc - wave.s * wave.s / count
    return (
        by_cosine * by_cosine * ss - 2 * by_cosine * by_sine * cs + by_sine * by_sine * cc
    ) / (cc * ss - cs * cs + 1e-3)


cdef float fit_period(
    const float* times, float[MAX_POSES][SIGNALS] legs, int count, float period
) noexcept nogil:
    cdef Wave step = Wave(0, 0, 0, 0), cycle = Wave(0, 0, 0, 0)
    cdef float[SIGNALS] by_cosine = [0, 0, 0], by_sine = [0, 0, 0]
    cdef float c, s, speed = TURN / period
    cdef int i, phase, signal
    for i in range(count):
        phase = <int>(times[i] * speed)
        c, s = sines[phase % TURN + QUARTER], sines[phase % TURN]
        add_phase(&cycle, c, s)
        by_cosine[LEAD] += c * legs[i][LEAD]
        by_sine[LEAD] += s * legs[i][LEAD]
        c, s = c * c - s * s, 2 * c * s
        add_phase(&step, c, s)
        for signal in range(LEAD):
            by_cosine[signal] += c * legs[i][signal]
            by_sine[signal] += s * legs[i][signal]
    return (
        explained(step, count, by_cosine[SPREAD], by_sine[SPREAD])
        + explained(step, count, by_cosine[FOOTING], by_sine[FOOTING])
        + explained(cycle, count, by_cosine[LEAD], by_sine[LEAD])
    )


cdef Rhythm find_rhythm(const Pose** poses, int count, float shortest, float longest) noexcept nogil:
    """From the side the legs spread once a step; from the front the lower foot alternates."""
    cdef float[MAX_POSES] times
    cdef float[MAX_POSES][SIGNALS] legs
    cdef float[MAX_PERIODS] scores
    cdef float mean, total = 1e-9, period = shortest, bend
    cdef Rhythm rhythm = Rhythm(shortest, 0, 0)
    cdef int i, signal, tried = 0, best = 0
    for i in range(count):
        times[i] = poses[i].time - poses[0].time
    for signal in range(SIGNALS):
        mean = 0
        for i in range(count):
            mean += poses[i].legs[signal]
        for i in range(count):
            legs[i][signal] = poses[i].legs[signal] - mean / count
            total += legs[i][signal] * legs[i][signal]
    while period <= longest and tried < MAX_PERIODS:
        scores[tried] = fit_period(times, legs, count, period)
        if scores[tried] > scores[best]:
            best, rhythm.period = tried, period
        tried += 1
        period *= PERIOD_STEP
    rhythm.swing = sqrt(total / count)
    # A best fit at either end means that the true period lies outside the range.
    if 0 < best < tried - 1:
        bend = scores[best - 1] - 2 * scores[best] + scores[best + 1]
        rhythm.period *= 1 + (PERIOD_STEP - 1) * (scores[best - 1] - scores[best + 1]) / (2 * bend)
        rhythm.clarity = scores[best] / total
    return rhythm


cdef struct Line:
    double mean, slope, squares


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
        middle=middle,
        height=height.mean,
        growth=height.slope,
    )
