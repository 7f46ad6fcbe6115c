from libc.stdint cimport uint8_t

from edgegait._native.planes cimport Kernels
from edgegait._native.pose cimport Pose
from edgegait._native.shapes cimport GEI_PIXELS, EnergySum, Rect, Run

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
    # When the next step ends; when to look again for a first cycle, and when it should be whole.
    double step_end, next_try, cycle_due
    float period, across, toward
    # The silhouettes of the step or cycle that was just found, as places in the ring.
    int[KEPT] chosen
    int chosen_count, chosen_steps
    # How many of them are the first step of a stretch.
    int leading
    int[KEPT] run_counts
    Shape[KEPT] shapes


cdef void forget_gait(Gait* gait) noexcept nogil
cdef Progress add_silhouette(
    Gait* gait,
    const Walk* walk,
    const Kernels* kernels,
    const Run* runs,
    int count,
    Rect box,
    double time,
    long frame,
    float focal_length,
) noexcept nogil
cdef void start_walk(Walk* walk) noexcept nogil
cdef void extend_walk(Walk* walk, const Gait* gait, const Kernels* kernels) noexcept nogil
cdef void walk_energy(const Walk* walk, float threshold, float* out) noexcept nogil
