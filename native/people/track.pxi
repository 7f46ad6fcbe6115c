# One person as the tracker knows them. Lengths in the constants are in body heights.

# The usual error of a neck, a crown and a height, and how far a speed strays in a second.
cdef float X_ERROR = 0.04
cdef float Y_ERROR = 0.032
cdef float HEIGHT_ERROR = 0.1
cdef float X_WANDER = 0.25
cdef float Y_WANDER = 0.15
cdef float HEIGHT_WANDER = 0.11
cdef float FIRST_SPEED = 0.9
cdef float CARRY_ERROR = 0.08
# Someone alone who was seen within these seconds may have turned, at this cost.
cdef float TURN_SECONDS = 0.65
cdef float TURN_COST = 5.5
# A track that walks out at the side and comes back so soon has caught someone else.
cdef float LEAVING_SPEED = 0.4
cdef float LEAVING_SECONDS = 1
# The usual difference between two readings of one person's colour.
cdef float COLOUR_ERROR = 0.16
cdef float COLOUR_WEIGHT = 2.7
# So many times that, all the way down a clear box, is more than a shade or a cover makes.
cdef float OTHER_CLOTHES = 2.5
cdef float CLEAR_SCORE = 0.5
cdef float COLOUR_RATE = 0.4
# A box's score above this speaks for a person, and below it against.
cdef float EVEN_SCORE = 0.24
cdef float MOST_BELIEF = 1.7


cdef Box box_of(corners) except *:
    cdef Box box
    box.x0, box.y0, box.x1, box.y1 = corners
    if not isfinite(box.x0 + box.y0 + box.x1 + box.y1):
        raise ValueError(f"not a box: {corners}")
    return box


cdef struct Sighting:
    Box box
    # As `read_boxes` gives them.
    float score, neck, shown
    float[COLOURS] colours
    # The most of it that another sighting covers.
    float covered


cdef int read_sighting(sighting, Sighting* out) except -1:
    out.score, corners, out.neck, out.shown = sighting
    out.box, out.covered = box_of(corners), 0
    out.neck = fminf(fmaxf(out.neck, out.box.x0), out.box.x1)
    return 0


cdef inline float band_change(const float* one, const float* other) noexcept nogil:
    """In usual differences. Brightness counts as a ratio, so that dark scenes tell people apart."""
    cdef float tint = fabsf(one[1] - other[1]) + fabsf(one[2] - other[2])
    return (fabsf(one[0] - other[0]) + 3 * tint) / ((one[0] + other[0] + 50) * COLOUR_ERROR)


cdef float colour_surprise(const float* one, const float* other) noexcept nogil:
    cdef float total = 0
    cdef int i
    for i in range(0, COLOURS, 3):
        total += band_change(one + i, other + i) / BANDS
    return COLOUR_WEIGHT * logf(1 + total * total)


@cython.final
@cython.no_gc
cdef class Track:
    """`id` is 0 until it is confirmed as a person. Times are in seconds."""

    cdef readonly int id
    cdef readonly float age, unseen, stationary
    # The looks that have missed it since it was last seen.
    cdef readonly int misses
    cdef readonly bint ended
    # Whether only the cutter's word is missing for an id.
    cdef bint ready
    # The most of its box that a neighbour covers, seen or not; and that a seen one covered.
    cdef readonly float covered
    cdef float mingled
    # The finder's recent score for it, and the share of its upper body that it last saw.
    cdef readonly float score, shown
    # The neck's column, the crown's row, and the box's height.
    cdef Axis x, y, height
    # The box's width, and how far its middle is from the neck.
    cdef float width, lean, last_neck
    cdef float belief, fill, stirring, next_check, leaving_until
    # A running mean of the cutter's doubt that anyone is there.
    cdef float doubt_left
    # How often its first place had lately changed with nobody there.
    cdef float restless
    cdef float[COLOURS] colours
    cdef int hits
    cdef Box picture, origin, spot, last_seen
    # How far from its middle the scene's changes lay when it was last seen; NaN if unknown.
    cdef float offset

    cdef void start(self, const Sighting* seen, Box picture) noexcept:
        cdef Box box = seen.box
        cdef float tall = max(box.y1 - box.y0, 1)
        self.x = axis_at(seen.neck, X_ERROR * tall, FIRST_SPEED * tall)
        self.y = axis_at(box.y0, Y_ERROR * tall, 0.45 * FIRST_SPEED * tall)
        self.height = axis_at(tall, HEIGHT_ERROR * tall, 0.12 * tall)
        self.width, self.belief, self.hits = box.x1 - box.x0, seen.score - EVEN_SCORE, 1
        self.score, self.shown, self.last_neck = seen.score, seen.shown, seen.neck
        self.lean = (box.x0 + box.x1) / 2 - seen.neck
        self.picture, self.offset, self.mingled = picture, NAN, seen.covered
        self.origin = self.spot = self.last_seen = box
        memcpy(self.colours, seen.colours, sizeof(self.colours))

    cdef inline float tall(self) noexcept:
        return max(self.height.place, 4)

    cdef inline Box bounds(self) noexcept:
        cdef float x = self.x.place + self.lean, y = self.y.place
        return Box(x - self.width / 2, y, x + self.width / 2, y + self.tall())

    @property
    def box(self):
        """Left, top, right and bottom, inside the picture."""
        cdef Box box = self.bounds()
        cdef float right = self.picture.x1, bottom = self.picture.y1
        cdef float x = min(max(box.x0, 0), right - 1), y = min(max(box.y0, 0), bottom - 1)
        return x, y, max(min(box.x1, right), x + 1), max(min(box.y1, bottom), y + 1)

    @property
    def first_box(self):
        return self.origin.x0, self.origin.y0, self.origin.x1, self.origin.y1

    @property
    def travel(self):
        """How far it is from where it began, in body heights."""
        return self.distance_from(self.origin)

    @property
    def velocity(self):
        """Body heights a second: of the middle to the right and down, and of the height itself."""
        cdef float tall = self.tall(), growth = self.height.speed
        return self.x.speed / tall, (self.y.speed + growth / 2) / tall, growth / tall

    cdef void advance(self, float seconds) noexcept:
        cdef float tall = self.tall()
        # In a hurried recording, people turn as much faster as they walk.
        cdef float haste = max(fabsf(self.x.speed) + fabsf(self.y.speed), tall)
        advance(&self.x, seconds, X_WANDER * haste)
        advance(&self.y, seconds, Y_WANDER * haste)
        advance(&self.height, seconds, HEIGHT_WANDER * haste)
        if self.misses:
            self.height.speed *= max(1 - 2 * seconds, 0)
            self.y.speed *= max(1 - 0.7 * seconds, 0)
        self.age += seconds
        self.unseen += seconds
        self.stationary += seconds

    cdef inline float doubt(self, const Sighting* seen) noexcept:
        """The scale of a sighting's errors, in pixels."""
        return (self.tall() + 8) * (1.4 - 0.7 * seen.score)

    cdef inline Axis turned(self) noexcept:
        """Where they are if they stopped or turned back when last seen."""
        cdef float speed = fabsf(self.x.speed) + 0.1 * self.tall()
        cdef Axis axis = axis_at(self.last_neck, 0, 0.6 * speed)
        advance(&axis, self.unseen, 0)
        return axis

    cdef inline bint was_at_side(self) noexcept:
        return min(self.last_seen.x0, self.picture.x1 - self.last_seen.x1) < 0.1 * self.tall()

    cdef inline float outward_speed(self) noexcept:
        return (self.x.speed if 2 * self.x.place > self.picture.x1 else -self.x.speed) / self.tall()

    cdef float turn_surprise(self, float x, float scale) noexcept:
        cdef Axis axis = self.turned()
        if self.unseen > TURN_SECONDS or self.mingled > 0.2 or self.was_at_side():
            return INFINITY
        return TURN_COST + surprise(&axis, x, X_ERROR * scale, 12)

    cdef bint is_other(self, const Sighting* seen, float score) noexcept:
        cdef int i
        for i in range(0, COLOURS, 3):
            if band_change(self.colours + i, seen.colours + i) < OTHER_CLOTHES:
                return False
        return score > CLEAR_SCORE and seen.covered + self.mingled < 0.1

    cdef float cost(self, const Sighting* seen) noexcept:
        cdef Box box = seen.box
        cdef float scale = self.doubt(seen), x = seen.neck
        if fabsf(x - self.x.place) > 3 * self.tall() or self.is_other(seen, seen.score):
            return INFINITY
        return (
            min(surprise(&self.x, x, X_ERROR * scale, 12), self.turn_surprise(x, scale))
            + surprise(&self.y, box.y0, Y_ERROR * scale, 4)
            + surprise(&self.height, box.y1 - box.y0, HEIGHT_ERROR * scale, 4)
            + colour_surprise(self.colours, seen.colours) * (1 - 0.5 * seen.covered)
        )

    cdef void follow(self, const Sighting* seen) noexcept:
        cdef Box box = seen.box
        cdef float scale = self.doubt(seen)
        cdef float rate = max(COLOUR_RATE, 1.0 / (self.hits + 1)) * (1 - seen.covered) ** 2
        cdef float x = seen.neck
        cdef int i
        if self.turn_surprise(x, scale) < surprise(&self.x, x, X_ERROR * scale, 12):
            self.x = self.turned()
        correct(&self.x, x, X_ERROR * scale)
        correct(&self.y, box.y0, Y_ERROR * scale)
        correct(&self.height, box.y1 - box.y0, HEIGHT_ERROR * scale)
        self.width += 0.4 * (box.x1 - box.x0 - self.width)
        self.lean += 0.4 * ((box.x0 + box.x1) / 2 - x - self.lean)
        self.shown, self.last_neck = seen.shown, x
        for i in range(COLOURS):
            self.colours[i] += rate * (seen.colours[i] - self.colours[i])
        self.belief = min(self.belief + seen.score - EVEN_SCORE, MOST_BELIEF)
        self.score += 0.4 * (seen.score - self.score)
        self.hits += 1
        self.unseen = self.misses = 0
        self.offset, self.mingled, self.last_seen = NAN, seen.covered, box
        if self.was_at_side() and self.outward_speed() > LEAVING_SPEED:
            self.leaving_until = self.age + LEAVING_SECONDS
        if self.distance_from(self.spot) > 0.3:
            self.spot, self.stationary = self.bounds(), 0

    cdef float distance_from(self, Box box) noexcept:
        """In body heights. A box that only grows or shrinks on one side has not moved."""
        cdef Box now = self.bounds()
        return hypotf(
            max(min(now.x0 - box.x0, now.x1 - box.x1), min(box.x0 - now.x0, box.x1 - now.x1), 0),
            max(min(now.y0 - box.y0, now.y1 - box.y1), min(box.y0 - now.y0, box.y1 - now.y1), 0),
        ) / self.tall()

    cdef void carry(self, float middle, float changed, float stirred, float seconds) noexcept:
        """Take what the scene measured in the box: where its changes lie, and how many they are."""
        self.fill = changed
        if self.covered > 0.05 or self.misses or changed < 0.15:
            self.offset = NAN
        elif isfinite(self.offset + middle):
            correct(&self.x, middle - self.offset, CARRY_ERROR * (self.tall() + 16))
        else:
            self.offset = middle - self.x.place
        if stirred > 0.02 and (self.mingled < 0.3 or self.shown > 0.8) and not self.misses:
            self.stirring += seconds
