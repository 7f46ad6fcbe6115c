# Picks whole gait cycles from a track's silhouettes, and sums them step by step.

cdef enum:
    # Enough for the longest cycle at the highest rate that is sampled.
    KEPT = 80
    # A walk of this many silhouettes has said all that it can.
    MOST_FRAMES = 2048
    FEW_RUNS = 1800


cdef enum Progress:
    # What a silhouette led to. A turn is a step that begins a new walk.
    WAITING
    NO_WALK
    STEP
    TURNED


cdef struct Walk:
    # Every step so far. While the stretch has an odd number, its first one is left out.
    EnergySum all_steps, first_step
    int steps, stretch_steps
    # The frame of each silhouette in `all_steps`, and where the stretch starts among them.
    long[MOST_FRAMES] frames
    int stretch_start
    float period, across, toward


cdef union Shape:
    # Runs wait unaligned, as many never enter a GEI; a body of more runs is aligned at once.
    Run[FEW_RUNS] runs
    uint8_t[GEI_PIXELS] aligned


cdef struct Gait:
    # A ring of the latest silhouettes, of which the newest `fresh` are in no step yet.
    Pose[KEPT] poses
    int newest, count, fresh
    # When the next step ends, and when to look again for a first cycle.
    double step_end, next_try
    float period, across, toward
    # The silhouettes of the step or cycle that was just found, as places in the ring.
    int[KEPT] chosen
    int chosen_count, chosen_steps
    # How many of them are the first step of a stretch.
    int leading
    int[KEPT] run_counts
    Shape[KEPT] shapes


cdef float SHORTEST_CYCLE = 0.7
cdef float LONGEST_CYCLE = 2.0
# Faster cameras add no detail to a GEI. A longer gap ends a stretch of steps.
cdef float LEAST_SPACING = 0.026
cdef float LONGEST_GAP = 0.35
cdef float RETRY_SECONDS = 0.06
# What walking is like, in body heights and seconds. Runs, hops and skips are faster or bouncier.
cdef float LEAST_CLARITY = 0.42
cdef float LEAST_SWING = 0.005
cdef float LEAST_SPEED = 0.2
cdef float MOST_SPEED = 1.35
cdef float RUNNING_SPEED = 1.1
cdef float RUNNING_CYCLE = 0.9
cdef float MOST_BOUNCE = 0.021
cdef float LEAST_CHEST = 0.1
cdef float MOST_CHEST = 0.4
# The cosine of the change of direction that counts as a turn: 50 degrees.
cdef float STRAIGHT = 0.64


cdef void forget_gait(Gait* gait) noexcept nogil:
    gait.count = gait.fresh = 0
    gait.period = 0
    gait.next_try = -1e300


cdef inline const Pose* pose_before(const Gait* gait, int back) noexcept nogil:
    return &gait.poses[(gait.newest + KEPT - back) % KEPT]


cdef int poses_since(const Gait* gait, double start, int most, const Pose** out) noexcept nogil:
    """The poses after `start` among the newest `most`, oldest first."""
    cdef int i, count = 0
    while count < most and pose_before(gait, count).time > start:
        count += 1
    for i in range(count):
        out[i] = pose_before(gait, count - 1 - i)
    return count


cdef float frame_spacing(const Pose** poses, int count) noexcept nogil:
    """The usual time between frames, whether they come unevenly or some are missing."""
    cdef double least = LONGEST_GAP
    cdef int i
    for i in range(1, count):
        least = min(least, poses[i].time - poses[i - 1].time)
    return min((poses[count - 1].time - poses[0].time) / max(count - 1, 1), 1.5 * least)


cdef inline bint strays(double value, Line line, double time, double limit) noexcept nogil:
    return fabsf(value - line.mean - line.slope * time) > limit


cdef int drop_broken(const Pose** poses, int count, Course course) noexcept nogil:
    """Keep the silhouettes whose height, size and place are in line with the rest."""
    cdef double time
    cdef int i, kept = 0
    for i in range(count):
        time = poses[i].time - course.middle
        if not (
            strays(poses[i].height, course.height, time, 0.075 * course.height.mean)
            or strays(poses[i].size, course.size, time, 0.12 * course.size.mean)
            or strays(poses[i].x, course.x, time, 0.08 * course.height.mean)
        ):
            poses[kept] = poses[i]
            kept += 1
    return kept


cdef inline float speed_of(float across, float toward) noexcept nogil:
    return sqrtf(across * across + toward * toward)


cdef bint is_walking(
    const Pose** poses, int count, Rhythm rhythm, Course course, bint in_stride
) noexcept nogil:
    cdef float chest = 0
    cdef int i, half = count // 2
    for i in range(count):
        chest += poses[i].chest_width / count
    # Someone who stops, starts or turns back covers the two halves of a cycle unequally.
    cdef float early = (poses[half].x - poses[0].x) / (poses[half].time - poses[0].time)
    cdef float late = (poses[count - 1].x - poses[half].x) / (
        poses[count - 1].time - poses[half].time
    )
    # With no motion across the picture to go by, jumping on the spot must not pass for approach.
    cdef float growth = fabsf(course.height.slope) / course.height.mean
    cdef float unsteady = min(1.2 * MOST_BOUNCE, 0.01 + 0.15 * growth)
    if fabsf(course.across) < LEAST_SPEED and max(course.bounce, course.stretch) > unsteady:
        return False
    return (
        rhythm.clarity > LEAST_CLARITY * (0.7 if in_stride else 1)
        and rhythm.swing > LEAST_SWING
        and speed_of(course.across, course.toward) > LEAST_SPEED
        and fabsf(course.across) < MOST_SPEED
        and (fabsf(course.across) < RUNNING_SPEED or rhythm.period > RUNNING_CYCLE)
        # A swaying camera moves the head, and a ragged mask the height; a hop moves both.
        and min(course.bounce, course.stretch) < MOST_BOUNCE
        and course.bounce < 1.7 * MOST_BOUNCE
        and LEAST_CHEST < chest < MOST_CHEST
        and fabsf(late - early) < 0.4 * course.height.mean
    )


cdef bint has_turned(const Walk* walk, const Gait* gait) noexcept nogil:
    return walk.steps and walk.across * gait.across + walk.toward * gait.toward < (
        STRAIGHT * speed_of(walk.across, walk.toward) * speed_of(gait.across, gait.toward)
    )


cdef Progress find_step(Gait* gait, const Walk* walk, float focal_length) noexcept nogil:
    """Look for one more step of the stretch, or for the whole cycle that begins one."""
    cdef const Pose* poses[KEPT]
    cdef double cycle_due, now = pose_before(gait, 0).time
    cdef bint in_stride = gait.period > 0
    cdef int i, count = poses_since(gait, now - LONGEST_CYCLE, gait.count, poses)
    # Times too large for their steps to show give no pose at all.
    if not count:
        return WAITING
    cdef float span = now - pose_before(gait, count - 1).time
    cdef float spacing = frame_spacing(poses, count)
    cdef Rhythm rhythm
    if count < 6 or span + spacing < SHORTEST_CYCLE:
        gait.period = 0
        return WAITING
    if in_stride:
        rhythm = find_rhythm(poses, count, 0.8 * gait.period, 1.3 * gait.period)
    else:
        rhythm = find_rhythm(poses, count, 0.95 * SHORTEST_CYCLE, 1.06 * LONGEST_CYCLE)
    gait.period, gait.next_try = 0, now + RETRY_SECONDS
    # The poses must cover the cycle to the nearest frame.
    cdef double start = now - rhythm.period + spacing / 2
    if not in_stride and pose_before(gait, gait.fresh - 1).time > start + spacing:
        cycle_due = now + pose_before(gait, gait.fresh - 1).time - start - spacing
        gait.next_try = max(gait.next_try, min(cycle_due - 0.15, now + 0.15))
        return NO_WALK if gait.fresh == gait.count and span > 1.5 else WAITING

    cdef int whole = poses_since(gait, start, gait.count, poses)
    if whole < 5:
        return NO_WALK
    count = drop_broken(poses, whole, find_course(poses, whole, focal_length))
    if count < 5 or count < 0.75 * whole or count * spacing < 0.7 * rhythm.period:
        return NO_WALK
    cdef Course course = find_course(poses, count, focal_length)
    if not is_walking(poses, count, rhythm, course, in_stride):
        return NO_WALK
    gait.across, gait.toward = course.across, course.toward
    cdef bint turned = has_turned(walk, gait)
    # The cycle that shows a turn holds the turn itself, so the new walk starts after it.
    if in_stride and turned:
        return WAITING

    gait.chosen_count = gait.leading = 0
    for i in range(count):
        if not in_stride or poses[i].time > pose_before(gait, gait.fresh).time:
            gait.chosen[gait.chosen_count] = poses[i] - gait.poses
            gait.chosen_count += 1
            gait.leading += not in_stride and poses[i].time <= start + rhythm.period / 2
    gait.chosen_steps = 1 if in_stride else 2
    gait.step_end = (gait.step_end if in_stride else now - spacing / 2) + rhythm.period / 2
    gait.period, gait.fresh = rhythm.period, 0
    return TURNED if turned else STEP


cdef Progress add_silhouette(
    Gait* gait,
    const Walk* walk,
    const Kernels* kernels,
    const Run* runs,
    int count,
    Placement placement,
    double time,
    long frame,
    float focal_length,
) noexcept nogil:
    if gait.count:
        if not time - pose_before(gait, 0).time >= LEAST_SPACING:
            return WAITING
        if time - pose_before(gait, 0).time > LONGEST_GAP:
            forget_gait(gait)
    gait.newest = (gait.newest + 1) % KEPT
    gait.count, gait.fresh = min(gait.count + 1, KEPT), min(gait.fresh + 1, KEPT - 1)
    cdef Pose* pose = &gait.poses[gait.newest]
    pose.time, pose.frame = time, frame
    measure_pose(runs, count, placement, pose)
    gait.run_counts[gait.newest] = count
    if count <= FEW_RUNS:
        memcpy(gait.shapes[gait.newest].runs, runs, count * sizeof(Run))
    else:
        kernels.align(runs, count, 0, gait.shapes[gait.newest].aligned)
    if time < (gait.step_end if gait.period else gait.next_try):
        return WAITING
    return find_step(gait, walk, focal_length)


cdef void start_walk(Walk* walk) noexcept nogil:
    walk.steps = walk.stretch_steps = walk.all_steps.count = 0


cdef void extend_walk(Walk* walk, const Gait* gait, const Kernels* kernels) noexcept nogil:
    """Add the step or cycle that the gait just found."""
    cdef uint8_t[GEI_PIXELS] scratch
    cdef const uint8_t* aligned
    cdef int i, place
    if not walk.steps:
        memset(walk, 0, sizeof(Walk))
    elif gait.chosen_steps == 2:
        if walk.stretch_steps % 2:
            for i in range(GEI_PIXELS):
                walk.all_steps.total[i] -= walk.first_step.total[i]
            walk.all_steps.count -= walk.first_step.count
            for i in range(walk.stretch_start, walk.all_steps.count):
                walk.frames[i] = walk.frames[i + walk.first_step.count]
            walk.steps -= 1
        memset(&walk.first_step, 0, sizeof(EnergySum))
        walk.stretch_steps, walk.stretch_start = 0, walk.all_steps.count
    for i in range(gait.chosen_count):
        place = gait.chosen[i]
        walk.frames[walk.all_steps.count] = gait.poses[place].frame
        aligned = &gait.shapes[place].aligned[0]
        if gait.run_counts[place] <= FEW_RUNS:
            kernels.align(gait.shapes[place].runs, gait.run_counts[place], 0, scratch)
            aligned = scratch
        kernels.accumulate(&walk.all_steps, aligned)
        if i < gait.leading:
            kernels.accumulate(&walk.first_step, aligned)
    walk.steps += gait.chosen_steps
    walk.stretch_steps += gait.chosen_steps
    cdef float share = <float>gait.chosen_steps / walk.steps
    # Later periods are fitted to more steps, so they count for more.
    walk.period += max(share, 0.4) * (gait.period - walk.period)
    walk.across += share * (gait.across - walk.across)
    walk.toward += share * (gait.toward - walk.toward)


cdef void walk_energy(const Walk* walk, float threshold, float* out) noexcept nogil:
    average(&walk.all_steps, &walk.first_step if walk.stretch_steps % 2 else NULL, threshold, out)
