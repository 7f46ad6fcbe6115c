"""From one person's silhouettes to aligned pictures, gait cycles and GEIs.

A silhouette is the bytes of its runs, in row order.
"""

cimport cython
from libc.math cimport M_PI, atan2, fabs, fabsf, sin, sqrt, sqrtf
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy, memset

from edgegait._native.common cimport Arena, Blob, Blobs, gather_body
from edgegait._native.planes cimport Kernels, kernels_in
from edgegait._native.shapes cimport (
    GEI_HEIGHT, GEI_PIXELS, GEI_WIDTH, MAX_SIDE, EnergySum, Rect, Run, bounds_of, height_of
)

include "energy.pxi"
include "pose.pxi"
include "rhythm.pxi"
include "cycles.pxi"


cdef int count_runs(bytes silhouette) except -1:
    cdef const Run* runs = <Run*><char*>silhouette
    cdef Py_ssize_t i, count = len(silhouette) // sizeof(Run)
    cdef bint sound = count > 0
    for i in range(count):
        sound &= 0 <= runs[i].x0 < runs[i].x1 <= MAX_SIDE
        sound &= (runs[i - 1].y if i else 0) <= runs[i].y < MAX_SIDE
    if not sound:
        raise ValueError("a silhouette must be one or more runs, in row order")
    return count


def bounds(bytes silhouette not None):
    """The left, top, right and bottom of a silhouette."""
    cdef Rect box = bounds_of(<Run*><char*>silhouette, count_runs(silhouette))
    return box.x0, box.y0, box.x1, box.y1


def align(kernels, bytes silhouette not None, int height, float share, uint8_t[:, ::1] out):
    """Draw the top `share` of a body that is `height` rows tall, as a GEI's silhouettes are."""
    cdef const Run* runs = <Run*><char*>silhouette
    cdef int count = count_runs(silhouette)
    if out.shape[0] != GEI_HEIGHT or out.shape[1] != GEI_WIDTH or not 0 < height <= 4 * MAX_SIDE:
        raise ValueError("expected a (128, 88) array and a height in pixels")
    while count > 1 and runs[count - 1].y - runs[0].y >= share * height:
        count -= 1
    kernels_in(kernels).align(runs, count, height, &out[0, 0])


@cython.final
cdef class WalkRecorder:
    """Finds the steps in one person's silhouettes, and sums their present straight walk."""

    cdef const Kernels* kernels
    cdef Gait* gait
    cdef Walk* walk
    cdef float focal_length
    # Whether the last test of walking failed.
    cdef readonly bint not_walking

    def __cinit__(self, kernels, float focal_length):
        self.kernels, self.focal_length = kernels_in(kernels), focal_length
        self.gait, self.walk = <Gait*>malloc(sizeof(Gait)), <Walk*>calloc(sizeof(Walk), 1)
        if not (self.gait and self.walk):
            raise MemoryError
        # The shapes are most of it, and zeroing them would make every page resident.
        memset(self.gait, 0, <char*>self.gait.shapes - <char*>self.gait)
        forget_gait(self.gait)

    def __dealloc__(self):
        free(self.gait)
        free(self.walk)

    def add(self, bytes silhouette not None, placement, double time, long frame):
        """Take a silhouette with its origin and scale. Returns "step", "turn" or None.

        After "turn", read the walk that it ends and then call `turn`.
        """
        cdef int count = count_runs(silhouette)
        cdef Placement place
        place.x, place.y, place.scale = placement
        if self.walk.all_steps.count + KEPT > MOST_FRAMES:
            return None
        cdef Progress progress = add_silhouette(
            self.gait, self.walk, self.kernels, <Run*><char*>silhouette, count, place, time, frame,
            self.focal_length,
        )
        if progress != WAITING:
            self.not_walking = progress == NO_WALK
        if progress == STEP:
            extend_walk(self.walk, self.gait, self.kernels)
        return "step" if progress == STEP else "turn" if progress == TURNED else None

    def turn(self):
        start_walk(self.walk)
        extend_walk(self.walk, self.gait, self.kernels)

    @property
    def steps(self):
        return self.walk.steps

    @property
    def period(self):
        return self.walk.period

    @property
    def heading(self):
        """The view that the walk's motion suggests."""
        return (atan2(-self.walk.across, self.walk.toward) * 180 / M_PI + 360) % 360

    def read_energy(self, float threshold, float[:, ::1] energy not None):
        if not self.walk.steps or energy.shape[0] != GEI_HEIGHT or energy.shape[1] != GEI_WIDTH:
            raise ValueError("a GEI needs a walk and a (128, 88) array")
        walk_energy(self.walk, threshold, &energy[0, 0])

    def frames(self):
        """The frames whose silhouettes make the GEI."""
        cdef int skipped = self.walk.first_step.count * (self.walk.stretch_steps % 2)
        return tuple([
            self.walk.frames[i]
            for i in range(self.walk.all_steps.count)
            if not 0 <= i - self.walk.stretch_start < skipped
        ])
