"""One camera's picture and its mixture: what moves, and what the empty scene looks like.

Boxes are x0, y0, x1, y1 in square pixels: a stored column is `aspect` of them wide.
"""

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport expf, fabsf, isfinite, lrintf, sqrtf
from libc.stdint cimport int8_t, int16_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memmove, memset

from edgegait._native.common cimport (
    Arena, Bits, Blobs, add_runs, bit_at, clear, count_bits, count_in_run, find_blobs, gather_body,
    is_empty, lowest_bit, median, new_bits, new_blobs, paint, prefetch, span_in, unpack,
    widened
)
from edgegait._native.planes cimport (
    FOLDED_PLANES, FRACTION, FULL_WEIGHT, MOST_SAMPLES, PLANES, TILE, Changes, Kernels, Modes,
    Planes, Strided, chroma_change, chroma_index, kernels_in, level_of, luma_change
)
from edgegait._native.shapes cimport (
    BANDS, COLOURS, MAX_SIDE, Box, Rect, Run, area_of, grown, height_of, rect_in
)

include "mixture.pxi"
include "relighting.pxi"
include "lighting.pxi"
include "steadiness.pxi"
include "sway.pxi"
include "shadows.pxi"
include "translucency.pxi"
include "activity.pxi"

# The camera is at rest once nothing has shifted for this long.
cdef float SETTLE_SECONDS = 0.35
cdef float JOLT_SECONDS = 0.21
# Rain or snow in its first picture makes a model seem to have moved. So for this long after
# starting again, it is doubted.
cdef float RAINY_SECONDS = 6


cdef Strided strided(pixels, int width, int height, bint bgr) except *:
    """The caller holds `pixels` for as long as the result is used."""
    cdef Py_buffer buffer
    PyObject_GetBuffer(pixels, &buffer, PyBUF_STRIDES)
    try:
        if (
            buffer.itemsize != 1
            or buffer.ndim != 2 + bgr
            or buffer.shape[0] != height
            or buffer.shape[1] != width
            or (bgr and buffer.shape[2] != 3)
        ):
            raise ValueError(f"expected {width}x{height} pixels of one byte a channel")
        return Strided(
            <uint8_t*>buffer.buf, buffer.strides[0], buffer.strides[1], buffer.strides[1 + bgr]
        )
    finally:
        PyBuffer_Release(&buffer)


def describe_pixels(const uint8_t[:, ::1] pixels, int8_t[:, ::1] out):
    """The networks' five values for each row of a picture's Y, U and V and its background's."""
    cdef Py_ssize_t i
    cdef const uint8_t* p
    if pixels.shape[1] != 6 or out.shape[1] != PLANES or pixels.shape[0] != out.shape[0]:
        raise ValueError("expected (N, 6) pixels and (N, 5) values")
    for i in range(pixels.shape[0]):
        p = &pixels[i, 0]
        out[i, 0], out[i, 1], out[i, 2] = level_of(p[0]), level_of(p[1]), level_of(p[2])
        out[i, 3], out[i, 4] = luma_change(p[0] - p[3]), chroma_change(p[1] - p[4], p[2] - p[5])


@cython.final
cdef class Foreground:
    cdef Arena arena
    cdef Background background
    cdef Planes* planes
    cdef Lighting lighting
    cdef Anchors anchors
    cdef Changes changes
    cdef Activity activity
    cdef Blobs blobs
    # The paper's mask; the pixels outside ignored zones; and where people are.
    cdef Bits mask, watched, occupied
    cdef int median_size
    cdef float aspect
    cdef bint seeded, restarted, detected, cleaned
    # Seconds: since changes were sought, until the camera is at rest, and since it was.
    cdef float since_changes, settling, upset

    def __cinit__(self, kernels, int width, int height, float aspect, int window, ignore):
        if not (8 <= width <= MAX_SIDE and 8 <= height <= MAX_SIDE and 1 <= window <= 8):
            raise ValueError("sides must be 8 to 8192 px and the median 1 to 8")
        if not 0.01 < aspect < 100:
            raise ValueError("the pixels' aspect must be 0.01 to 100")
        self.arena = arena = Arena()
        self.aspect, self.median_size = aspect, window
        self.background = new_background(arena, width, height, kernels_in(kernels))
        self.planes = &self.background.planes
        self.activity = new_activity(arena, width, height)
        self.blobs = new_blobs(arena, width, height)
        self.changes.changed = new_bits(arena, width, height)
        self.changes.shade = new_bits(arena, width, height)
        self.changes.soft = new_bits(arena, width, height)
        self.changes.stirred = new_bits(arena, width, height)
        self.mask = new_bits(arena, width, height)
        self.watched = new_bits(arena, width, height)
        self.occupied = new_bits(arena, width, height)
        paint(&self.watched, Rect(0, 0, width, height), True)
        for zone in ignore:
            paint(&self.watched, rect_in(self.stored(zone), width, height), False)

    cdef Box stored(self, box) except *:
        cdef Box out
        out.x0, out.y0, out.x1, out.y1 = box
        if not (isfinite(out.x0 + out.y0 + out.x1 + out.y1) and area_of(out) < 1e12):
            raise ValueError(f"not a box: {box}")
        return Box(out.x0 / self.aspect, out.y0, out.x1 / self.aspect, out.y1)

    @property
    def camera_moving(self):
        return self.settling > 0

    @property
    def age(self):
        """Seconds since the mixture was started."""
        return self.background.age

    def read(self, pixels, bint bgr, chroma):
        """Copy in a picture."""
        cdef const Kernels* kernels = self.background.kernels
        cdef Planes* planes = self.planes
        cdef Strided[3] given
        cdef bint planar = chroma is not None
        given[0] = strided(pixels, planes.width, planes.height, bgr)
        for i in range(2 * planar):
            given[1 + i] = strided(
                chroma[i], (planes.width + 1) // 2, (planes.height + 1) // 2, False
            )
        self.detected = self.cleaned = False
        with nogil:
            planes.coloured = bgr or planar
            if bgr:
                kernels.read_bgr(planes, &given[0])
            else:
                kernels.read_grey(planes, &given[0])
            if planar:
                kernels.read_chroma(planes, &given[1], &given[2])

    def follow(self, float elapsed):
        """Keep the mixture in step with the light and the camera's aim, and let it learn."""
        with nogil:
            if not self.seeded:
                forget_noise(&self.lighting, &self.background)
                self.start()
                self.seeded = True
            self.since_changes += elapsed
            steady(self.planes, &self.anchors, &self.watched, &self.occupied)
            probe(&self.lighting, &self.background, &self.watched, &self.occupied, elapsed)
            if is_banded(&self.lighting):
                flatten_bands(self.planes, &self.occupied)
                probe(&self.lighting, &self.background, &self.watched, &self.occupied, 0)
            # While the camera settles the model must stay as it is, or a slow pan would go unseen.
            if self.is_at_rest(elapsed):
                follow_light(&self.lighting, &self.background, &self.occupied)
                learn(&self.background, &self.occupied, elapsed)
                choose_anchors(&self.anchors, self.planes, 2)

    cdef void start(self) noexcept nogil:
        reseed(&self.background)
        choose_anchors(&self.anchors, self.planes, ANCHORS)

    cdef bint is_at_rest(self, float elapsed) noexcept nogil:
        """Whether the model fits this picture's aim. While the camera moves, it starts again."""
        cdef bint young = self.restarted and self.background.age < RAINY_SECONDS
        if camera_moved(&self.anchors, self.planes, &self.watched, &self.occupied, young):
            self.settling = SETTLE_SECONDS
            self.upset += elapsed
            # After a blank frame or a jolt the old model may fit again, and knows what people hide.
            if self.upset > JOLT_SECONDS:
                self.start()
                self.restarted = True
            return False
        if self.upset <= JOLT_SECONDS:
            # A shift that can only at times be undone adds up to a move.
            self.settling, self.upset = 0, max(self.upset - elapsed / 3, 0)
            return True
        self.settling -= elapsed
        if self.settling <= 0:
            self.upset = 0
            self.start()
        return False

    def find_changes(self):
        """Compare the picture with its background. Returns whether anything differs."""
        with nogil:
            self.background.kernels.detect(self.planes, &self.watched, &self.changes)
            note_activity(&self.activity, &self.changes, self.since_changes)
        self.since_changes, self.detected = 0, True
        return not self.activity.is_empty

    def regions(self, float elapsed, bint restless_too, int least_cells, int least_height):
        """The box of each large enough region that differed. `elapsed` is since the last call."""
        find_regions(&self.activity, &self.occupied, elapsed, restless_too)
        cdef float wide = CELL * self.aspect
        return [
            (one.box.x0 * wide, one.box.y0 * CELL, one.box.x1 * wide, one.box.y1 * CELL)
            for one in self.activity.regions.items[:self.activity.regions.count]
            if one.area >= least_cells and height_of(one.box) * CELL >= least_height
        ]

    def guard(self, boxes):
        """Never learn what lies in or beside these boxes, until others are given."""
        cdef Rect rect
        clear(&self.occupied)
        for box in boxes:
            rect = rect_in(self.stored(box), self.planes.width, self.planes.height)
            paint(&self.occupied, grown(rect, 2 + height_of(rect) // 14), True)

    def absorb_rejected(self):
        """Take as background all that lies still and is not guarded."""
        with nogil:
            absorb_rejected(&self.activity, self.planes, &self.occupied)

    def measure(self, box):
        """The middle of what differed about a box, and its shares changed, stirred and restless."""
        cdef float[4] out
        measure_box(&self.activity, self.stored(box), out)
        return out[0] * self.aspect, out[1], out[2], out[3]

    def shows_through(self, crop, const float[:, ::1] logits not None):
        """Whether the background shows through the figure that the cutter found in a crop."""
        return is_see_through(self.planes, self.stored(crop), logits)

    def colours(self, box):
        cdef float[COLOURS] out
        measure_colours(self.planes, self.stored(box), out)
        return out

    def sample(self, box, int8_t[:, :, ::1] out not None):
        """A window of the picture and its background: 5 bytes a pixel, or 48 a cell of 4x4."""
        cdef const Kernels* kernels = self.background.kernels
        cdef Box window = self.stored(box)
        cdef int rows = out.shape[0], columns = out.shape[1]
        if not (rows and 0 < 4 * columns <= MOST_SAMPLES and out.shape[2] in (5, FOLDED_PLANES)):
            raise ValueError(f"expected (rows, at most {MOST_SAMPLES // 4}, 5 or 48) bytes")
        if not (window.x1 - window.x0 > 0.01 and window.y1 - window.y0 > 0.01):
            raise ValueError("the window is empty")
        with nogil:
            if out.shape[2] == PLANES:
                kernels.sample(self.planes, window, rows, columns, &out[0, 0, 0])
            else:
                kernels.sample_folded(self.planes, window, rows, columns, &out[0, 0, 0])

    cdef void clean(self) noexcept nogil:
        """Make the paper's mask. Asking for it changes nothing that the next frame depends on."""
        cdef Changes changes = self.changes
        if not self.cleaned:
            changes.stirred.words = NULL
            if not self.detected:
                self.background.kernels.detect(self.planes, &self.watched, &changes)
            drop_soft_shadows(&changes)
            median(&changes.changed, self.median_size, &self.mask)
        self.cleaned = True

    cdef int body_in(self, Rect rect) noexcept nogil:
        cdef int y, count = 0
        for y in range(rect.y0, rect.y1 if rect.x1 > rect.x0 else 0):
            count = add_runs(&self.mask, Run(y, rect.x0, rect.x1), self.blobs.found, count)
        return gather_body(&self.blobs, count)

    def silhouette(self, box):
        """The paper's silhouette of whoever is in a box, as the bytes of its runs."""
        cdef Rect rect = rect_in(self.stored(box), self.planes.width, self.planes.height)
        cdef Run* runs = self.blobs.found
        cdef int i, count
        with nogil:
            self.clean()
            if count := self.body_in(rect):
                drop_floor_shadow(&self.changes.shade, runs, count, &self.mask)
                count = self.body_in(rect)
            for i in range(count):
                runs[i].x0 = min(lrintf(runs[i].x0 * self.aspect), MAX_SIDE - 1)
                runs[i].x1 = min(max(lrintf(runs[i].x1 * self.aspect), runs[i].x0 + 1), MAX_SIDE)
        return (<char*>runs)[:count * sizeof(Run)]

    def read_watched(self, uint8_t[:, ::1] out not None):
        unpack(&self.watched, out)

    def read_mask(self, uint8_t[:, ::1] out not None):
        """The paper's mask of the whole picture."""
        self.clean()
        unpack(&self.mask, out)
