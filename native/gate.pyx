"""Keeps bad silhouettes out of the GEI, and remembers why."""

from libc.string cimport memcpy, memset

from edgegait._native.figures cimport gather_runs
from edgegait._native.gait cimport (
    KEPT, MOST_FRAMES, NO_WALK, WAITING, add_silhouette, forget_gait, start_walk
)
from edgegait._native.pose cimport is_cut_off, is_hollow
from edgegait._native.shapes cimport Rect, grown, height_of, touches
from edgegait._native.tracks cimport ALONE


cdef void start_walker(Walker* walker) noexcept nogil:
    memset(walker.lost, 0, sizeof(walker.lost))
    walker.no_walk = False
    start_walk(&walker.walk)
    forget_gait(&walker.gait)


cdef Progress pass_gate(
    const Gate* gate, const Track* track, Walker* walker, double time, long frame, float elapsed
) noexcept nogil:
    cdef Progress progress = WAITING
    cdef Obstacle obstacle = TOO_BRIEF
    cdef Rect box = track.box
    cdef int count
    if track.sighting != ALONE or track.figure.touching or touches(&gate.ignore, grown(box, 1)):
        obstacle = OCCLUDED
    else:
        count = gather_runs(track.figure, gate.runs)
        if is_cut_off(gate.runs, count, box, gate.width, gate.height):
            obstacle = CUT_OFF
        # A body is shortest in mid-stride, so one of just the least height dips below it.
        elif height_of(box) < 0.92 * gate.least_height:
            obstacle = TOO_SMALL
        elif is_hollow(gate.runs, count, box):
            obstacle = OCCLUDED
        elif walker.walk.all_steps.count + KEPT <= MOST_FRAMES:
            # With no lens data, take the focal length of a common 60 degree view.
            progress = add_silhouette(
                &walker.gait, &walker.walk, gate.kernels, gate.runs, count, box, time, frame,
                0.87 * max(gate.width, gate.height),
            )
            if progress != WAITING:
                walker.no_walk = progress == NO_WALK
            obstacle = NOT_WALKING if walker.no_walk else TOO_BRIEF
    if track.figure:
        walker.lost[<int>obstacle] += elapsed
    return progress


cdef Obstacle main_obstacle(const Walker* walker) noexcept nogil:
    """The obstacle that cost the most time."""
    cdef float[<int>OBSTACLES] lost
    cdef int i, worst = TOO_BRIEF
    memcpy(lost, walker.lost, sizeof(lost))
    # The clear view before a failed test of walking was not too brief.
    if lost[<int>NOT_WALKING] > 0.3 * lost[<int>TOO_BRIEF]:
        lost[<int>NOT_WALKING] += lost[<int>TOO_BRIEF]
    # Everyone is cut off while they come and go.
    lost[<int>CUT_OFF] -= min(0.6 * lost[<int>CUT_OFF], 0.8)
    for i in range(<int>OBSTACLES):
        if lost[i] > max(lost[worst], 0.25):
            worst = i
    return <Obstacle>worst
