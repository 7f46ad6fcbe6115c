"""One camera's frame loop. All of a frame's work happens here, without the GIL or allocation."""

cimport cython
from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport M_PI, atan2
from libc.stdint cimport uint8_t
from libc.stdlib cimport abs
from libc.string cimport memset
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

from edgegait._native.arena cimport Arena
from edgegait._native.bitmask cimport paint, unpack
from edgegait._native.foreground cimport (
    Foreground, clean_mask, find_bodies, find_changes, learn_scene, set_up_foreground
)
from edgegait._native.gait cimport (
    STEP, TURNED, WAITING, Progress, Walk, extend_walk, start_walk, walk_energy
)
from edgegait._native.gate cimport (
    CAMERA_MOVING, Gate, Obstacle, Walker, main_obstacle, pass_gate, start_walker
)
from edgegait._native.planes cimport Kernels, Planes, View, kernels_in
from edgegait._native.shapes cimport (
    GEI_HEIGHT, GEI_WIDTH, MAX_SIDE, MAX_ZONES, Rect, Run, Zones, height_of, width_of
)
from edgegait._native.tracker cimport Tracker, track_people
from edgegait._native.tracks cimport MAX_TRACKS, Track

REASONS = ("too_brief", "too_small", "cut_off", "occluded", "not_walking", "camera_moving")
STAGES = ("read", "mixture", "median", "blobs", "tracking", "gait")

cdef enum:
    READ, MIXTURE, MEDIAN, BLOBS, TRACKING, GAIT, STAGE_COUNT

# At most five updates a second; the excess keeps rounded times from seeming closer.
cdef double UPDATE_SECONDS = 0.2 + 1e-9
# A body that is hidden for longer is no longer shown at its predicted place.
cdef float SHOWN_SECONDS = 0.45


cdef struct Notice:
    # What was last reported of a track, and whether more is waiting.
    double time
    Rect box
    Obstacle obstacle
    bint announced, changed, held, due
    Progress progress


cdef Zones zones_from(boxes) except *:
    cdef Zones zones
    if len(boxes) > MAX_ZONES:
        raise ValueError(f"at most {<int>MAX_ZONES} zones")
    zones.count = len(boxes)
    for i, (x0, y0, x1, y1) in enumerate(boxes):
        zones.boxes[i] = Rect(x0, y0, x1, y1)
    return zones


cdef View view_of(pixels, int width, int height, bint bgr) except *:
    """The caller holds `pixels` for as long as the view is used."""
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
        return View(
            <uint8_t*>buffer.buf, buffer.strides[0], buffer.strides[1], buffer.strides[1 + bgr]
        )
    finally:
        PyBuffer_Release(&buffer)


@cython.final
cdef class Engine:
    cdef Arena arena
    cdef const Kernels* kernels
    cdef Foreground foreground
    cdef Tracker tracker
    cdef Gate gate
    cdef Walker* walkers
    cdef Notice[MAX_TRACKS] notices
    cdef double[STAGE_COUNT] stage_times
    cdef double stage_start, time
    cdef bint busy
    cdef public bint timed

    def __cinit__(
        self, kernels, int width, int height, int median, int least_height, int last_id,
        watch, ignore,
    ):
        cdef int i
        if not (8 <= width <= MAX_SIDE and 8 <= height <= MAX_SIDE and 1 <= median <= 8):
            raise ValueError("sides must be 8 to 8192 px and the median 1 to 8")
        self.arena = Arena()
        self.kernels = kernels_in(kernels)
        set_up_foreground(&self.foreground, self.arena, width, height, median, self.kernels)
        self.tracker.watch, self.tracker.last_id = zones_from(watch), last_id
        self.tracker.clutter.width, self.tracker.clutter.height = width, height
        self.gate = Gate(
            width, height, least_height, zones_from(ignore), self.kernels,
            <Run*>self.arena.take(sizeof(Run) * ((width + 1) // 2) * height),
        )
        for i in range(self.gate.ignore.count):
            paint(&self.foreground.watched, self.gate.ignore.boxes[i], False)
        self.walkers = <Walker*>self.arena.take(sizeof(Walker) * MAX_TRACKS)

    @property
    def camera_moving(self):
        return self.foreground.settling > 0

    @property
    def last_id(self):
        return self.tracker.last_id

    @property
    def stage_seconds(self):
        """The last frame's time in each stage, if `timed`."""
        return dict(zip(STAGES, self.stage_times))

    def process(self, pixels, bint bgr, chroma, double time, long frame):
        """Take one frame; returns the slots of the tracks that have news."""
        cdef Planes* planes = &self.foreground.background.planes
        cdef View[3] views
        cdef int i
        cdef bint planar = chroma is not None
        views[0] = view_of(pixels, planes.width, planes.height, bgr)
        for i in range(2 * planar):
            views[1 + i] = view_of(
                chroma[i], (planes.width + 1) // 2, (planes.height + 1) // 2, False
            )
        if self.busy:
            raise RuntimeError("a pipeline takes one frame at a time: use one for each thread")
        self.busy = True
        with nogil:
            self.start_timing()
            self.read(views, bgr, planar)
            self.analyse(time, frame)
        self.busy = False
        return [i for i in range(self.tracker.extent) if self.notices[i].due]

    cdef inline void start_timing(self) noexcept nogil:
        self.end_stage(READ)
        memset(self.stage_times, 0, sizeof(self.stage_times))

    cdef inline void end_stage(self, int stage) noexcept nogil:
        cdef timespec now
        if self.timed:
            clock_gettime(CLOCK_MONOTONIC, &now)
            self.stage_times[stage] += now.tv_sec + 1e-9 * now.tv_nsec - self.stage_start
            self.stage_start = now.tv_sec + 1e-9 * now.tv_nsec

    cdef void read(self, const View* views, bint bgr, bint planar) noexcept nogil:
        cdef Planes* planes = &self.foreground.background.planes
        planes.coloured = bgr or planar
        if bgr:
            self.kernels.read_bgr(planes, &views[0])
        else:
            self.kernels.read_grey(planes, &views[0])
        if planar:
            self.kernels.read_chroma(planes, &views[1], &views[2])
        self.end_stage(READ)

    cdef void analyse(self, double time, long frame) noexcept nogil:
        cdef Foreground* foreground = &self.foreground
        cdef float elapsed = max(time - self.time, 0) if foreground.seeded else 0
        cdef int slot
        self.time = time
        find_changes(foreground, elapsed)
        self.end_stage(MIXTURE)
        clean_mask(foreground)
        self.end_stage(MEDIAN)
        find_bodies(foreground, elapsed)
        self.end_stage(BLOBS)
        track_people(&self.tracker, foreground, elapsed)
        self.end_stage(TRACKING)
        learn_scene(foreground, elapsed)
        self.end_stage(MIXTURE)
        for slot in range(self.tracker.extent):
            self.follow_walker(slot, frame, elapsed)
        self.end_stage(GAIT)

    cdef void follow_walker(self, int slot, long frame, float elapsed) noexcept nogil:
        cdef Track* track = &self.tracker.tracks[slot]
        cdef Walker* walker = &self.walkers[slot]
        cdef Notice* notice = &self.notices[slot]
        if not track.alive:
            notice.due = track.id != 0
            return
        if track.fresh:
            track.fresh = False
            start_walker(walker)
            memset(notice, 0, sizeof(Notice))
        if self.foreground.settling > 0:
            notice.progress = WAITING
            walker.lost[<int>CAMERA_MOVING] += 10 * elapsed
        else:
            notice.progress = pass_gate(&self.gate, track, walker, self.time, frame, elapsed)
        # A turn waits for `report`, so that the walk it ends can be read first.
        if notice.progress == TURNED and not track.id:
            start_walk(&walker.walk)
            notice.progress = STEP
        if notice.progress == STEP:
            track.travelled = True
            extend_walk(&walker.walk, &walker.gait, self.kernels)
        cdef int moved = max(
            abs(track.box.x0 - notice.box.x0) + abs(track.box.x1 - notice.box.x1),
            abs(track.box.y0 - notice.box.y0) + abs(track.box.y1 - notice.box.y1),
        )
        notice.changed |= (
            notice.progress >= STEP
            or (track.figure and 16 * moved > height_of(track.box))
            or self.obstacle(slot) != notice.obstacle
        )
        # An update now would make the first estimate wait for its turn.
        notice.held = not walker.walk.steps and -0.1 < walker.gait.cycle_due - self.time < 0.22
        notice.due = track.id and (
            not notice.announced or notice.progress >= STEP or self.may_update(notice)
        )

    cdef inline bint may_update(self, const Notice* notice) noexcept nogil:
        return notice.changed and not notice.held and self.time - notice.time >= UPDATE_SECONDS

    cdef inline Obstacle obstacle(self, int slot) noexcept nogil:
        if self.foreground.settling > 0:
            return CAMERA_MOVING
        return main_obstacle(&self.walkers[slot])

    cdef int check(self, int slot) except -1:
        if not (0 <= slot < self.tracker.extent):
            raise IndexError(f"no track in slot {slot}")
        return 0

    def report(self, int slot):
        """A track's news, given once: event type or None, id, box, reason, steps, turned."""
        self.check(slot)
        cdef Track* track = &self.tracker.tracks[slot]
        cdef Notice* notice = &self.notices[slot]
        cdef int steps = self.walkers[slot].walk.steps
        kind, track_id = None, track.id
        if not track.alive:
            kind, track.id, notice.progress = "end", 0, WAITING
        elif not notice.announced:
            kind = "new"
        elif self.may_update(notice):
            kind = "update"
        if kind is not None:
            notice.time = self.time - UPDATE_SECONDS * (kind == "new")
            notice.box, notice.obstacle = track.box, self.obstacle(slot)
            notice.announced, notice.changed = True, kind == "new" and steps > 0
        notice.due = False
        cdef bint turned = notice.progress == TURNED
        return kind, track_id, self.box(slot), REASONS[notice.obstacle], steps, turned

    def turn(self, int slot):
        """Begin the new walk, once the one before a turn has been read."""
        self.check(slot)
        start_walk(&self.walkers[slot].walk)
        extend_walk(&self.walkers[slot].walk, &self.walkers[slot].gait, self.kernels)
        self.notices[slot].progress = STEP

    def end_all(self):
        """End every track; returns the slots to report."""
        for slot in range(self.tracker.extent):
            self.tracker.tracks[slot].alive = False
        return [slot for slot in range(self.tracker.extent) if self.tracker.tracks[slot].id]

    def in_view(self):
        """The id and box of each track that is seen, or was a moment ago."""
        return [
            (self.tracker.tracks[slot].id, self.box(slot))
            for slot in range(self.tracker.extent)
            if self.tracker.tracks[slot].id and self.tracker.tracks[slot].unseen < SHOWN_SECONDS
        ]

    cdef tuple box(self, int slot):
        cdef Rect box = self.tracker.tracks[slot].box
        box.x0 = min(max(box.x0, 0), self.gate.width - 1)
        box.y0 = min(max(box.y0, 0), self.gate.height - 1)
        box.x1 = min(max(box.x1, box.x0 + 1), self.gate.width)
        box.y1 = min(max(box.y1, box.y0 + 1), self.gate.height)
        return box.x0, box.y0, width_of(box), height_of(box)

    def steps(self, int slot):
        self.check(slot)
        return self.walkers[slot].walk.steps

    def read_walk(self, int slot, float threshold, float[:, ::1] energy):
        """Write the current walk's GEI; returns its period and the view its motion suggests."""
        if not self.steps(slot) or energy.shape[0] != GEI_HEIGHT or energy.shape[1] != GEI_WIDTH:
            raise ValueError("a GEI needs a walk and a (128, 88) array")
        cdef Walker* walker = &self.walkers[slot]
        walk_energy(&walker.walk, threshold, &energy[0, 0])
        cdef double heading = atan2(-walker.walk.across, walker.walk.toward) * 180 / M_PI
        return walker.walk.period, heading + 360 * (heading < 0)

    def walk_frames(self, int slot):
        """The frames whose silhouettes make the current walk's GEI."""
        self.check(slot)
        cdef Walk* walk = &self.walkers[slot].walk
        cdef int skipped = walk.first_step.count * (walk.stretch_steps % 2)
        return [
            walk.frames[i]
            for i in range(walk.all_steps.count)
            if not 0 <= i - walk.stretch_start < skipped
        ]

    def read_mask(self, uint8_t[:, ::1] out):
        unpack(&self.foreground.mask, out)
