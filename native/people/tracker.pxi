# Tracking by detection: Kalman filters, one cheapest pairing a look, and weak boxes only for
# tracks that exist, as in ByteTrack. It sees boxes, never pixels.

cdef enum:
    MOST_PEOPLE = 128
    MOST_CANDIDATES = 64

# The most that a pairing may cost: for a person seen just now, one who is hidden, and a candidate.
cdef float SEEN_GATE = 10
cdef float HIDDEN_GATE = 9.3
cdef float CANDIDATE_GATE = 10
cdef float RETURN_GATE = 12.5
# What crowding takes off a person's gates, and off that of a return.
cdef float GATE_CROWD = 1.5
cdef float RETURN_CROWD = 5
# For someone who appears near where another was lost: the least cost, how near in heights and in
# heights a second, and the weight of colour. Two who were both seen for so long are two people.
cdef float NEAR_COST = 7.5
cdef float NEAR_REACH = 0.3
cdef float NEAR_SPEED = 0.6
cdef float NEAR_COLOUR = 1.2
cdef float TOGETHER_SECONDS = 1
# So are two who were both seen so clearly, however near each other.
cdef float PAIR_SECONDS = 0.05
cdef float PAIR_SCORE = 0.55
cdef float ENTERING_SECONDS = 1.2
# Colours are read this far to each side of the neck.
cdef float STRIP = 0.085
cdef float WEAK_PENALTY = 11
cdef float BIRTH_SCORE = 0.33
cdef float SURE_BELIEF = 0.65
cdef float MISS_BELIEF = 0.25
cdef float LOST_SECONDS = 2.5
# A candidate who has gone this far needs only to look like a person; one who only stirs must
# look very like one.
cdef float LEAST_TRAVEL = 0.19
cdef float LEAST_STIRRING = 0.12
# One from a restless place, such as a tree, must go further.
cdef float RESTLESS = 0.3
cdef float RESTLESS_TRAVEL = 0.6
cdef float STANDING_SCORE = 0.5
cdef float MOVING_LIKENESS = 0.62
cdef float STANDING_LIKENESS = 0.85
# So much of a likeness does not need a clear upper body.
cdef float UNCLEAR = 0.35
# Asked often enough, the cutter takes anything for a person once, so its refusals count later too.
cdef float LASTING_DOUBT = 0.5
# A candidate who fails waits up to this share of its age for another try.
cdef float RECHECK_SHARE = 0.3
# For this long a hidden person is taken to be where they were going.
cdef float BESIDE_SECONDS = 1.2
cdef float LEAST_IN_VIEW = 0.5
# A candidate who lies this far inside a person may be part of them, and needs more belief.
cdef float DOUBLE_SHARE = 0.6
cdef float DOUBLE_BELIEF = 1.5
cdef float DOUBLE_SCORE = 0.5


@cython.final
cdef class Tracker:
    """`tracks` holds people and candidates. A track that ends is in `ended` until it is taken."""

    cdef readonly list tracks, ended
    cdef readonly int last_id
    cdef Box picture
    cdef list zones

    def __cinit__(self, float width, float height, int last_id=0, zones=()):
        """Only those whose feet are in one of `zones`, if there are any, get an id."""
        self.tracks, self.ended, self.zones = [], [], list(zones)
        self.picture, self.last_id = Box(0, 0, width, height), last_id

    def advance(self, float seconds):
        """Move every track on."""
        cdef Track track
        for track in self.tracks:
            track.advance(seconds)

    def sought(self, bint glance):
        """The boxes of those whom a look should show, or of the few whom a glance should."""
        return [one.box for one in self.tracks if (is_urgent(one) if glance else is_sought(one))]

    def unexplained(self, list regions not None):
        """Those regions of change in which there is no track."""
        return [one for one in regions if not is_explained(box_of(one), self.tracks)]

    def guarded(self):
        return [track.box for track in self.tracks if is_guarded(track)]

    def ready(self):
        """The candidates for whom only a closer look is missing."""
        return [track for track in self.tracks if (<Track>track).ready]

    def carry(self, measure, float seconds):
        """Between looks, follow what `measure` says of each box."""
        cdef Track track, other
        for track in self.tracks:
            track.covered = track.mingled
            for other in self.tracks:
                if other.id and other is not track and other.unseen < BESIDE_SECONDS:
                    track.covered = max(track.covered, share_inside(track.bounds(), other.bounds()))
            middle, changed, stirred, restless = measure(track.box)
            if not track.age:
                track.restless = restless
            track.carry(middle, changed, stirred, seconds)

    def update(self, list sightings not None, colours_in, bint glance=False):
        """Take one look's sightings. A glance says nothing of those it was not meant for."""
        cdef Sighting[MOST_COLUMNS] seen
        cdef float[MOST_ROWS * MOST_COLUMNS] costs
        cdef int[MOST_ROWS] chosen
        cdef bint[MOST_COLUMNS] taken
        cdef int i, k, count = min(len(sightings), <int>MOST_COLUMNS)
        cdef Track track
        cdef Box box
        cdef float reach, crowding = self.crowding()
        for k in range(count):
            read_sighting(sightings[k], &seen[k])
            box = seen[k].box
            reach = min(STRIP * (box.y1 - box.y0), 0.35 * (box.x1 - box.x0))
            strip = seen[k].neck - reach, box.y0, seen[k].neck + reach, box.y1
            seen[k].colours, taken[k] = colours_in(strip), False
        for k in range(count):
            for i in range(count):
                if i != k and seen[i].score > BIRTH_SCORE:
                    seen[k].covered = max(seen[k].covered, share_inside(seen[k].box, seen[i].box))
        for i, track in enumerate(self.tracks):
            for k in range(count):
                costs[i * count + k] = track.cost(&seen[k]) - self.gate(track, &seen[k], crowding)
        assign(costs, len(self.tracks), count, chosen)
        for i, track in enumerate(self.tracks):
            if chosen[i] >= 0:
                taken[chosen[i]] = True
            if glance and not is_urgent(track):
                continue
            if chosen[i] >= 0:
                track.follow(&seen[chosen[i]])
            else:
                track.misses += 1
                track.belief -= MISS_BELIEF * (not track.id)
        for track in self.tracks:
            track.ended = self.is_over(track)
            track.ready = not (track.ended or track.unseen) and self.is_ready(track)
        self.sweep()
        for k in range(count):
            if not taken[k] and seen[k].score > BIRTH_SCORE:
                track = Track.__new__(Track)
                track.start(&seen[k], self.picture)
                self.tracks.append(track)
        if len(self.tracks) <= MOST_CANDIDATES:
            return
        # Clutter competes only with other candidates.
        candidates = [(track.belief, i) for i, track in enumerate(self.tracks) if not track.id]
        for _, i in sorted(candidates, reverse=True)[MOST_CANDIDATES:]:
            (<Track>self.tracks[i]).ended = True
        self.sweep()

    cdef int people(self) noexcept:
        cdef int count = 0
        for track in self.tracks:
            count += (<Track>track).id > 0
        return count

    cdef float crowding(self) noexcept:
        """The fuller the picture, the likelier it is that a box is of someone not yet noticed."""
        return logf((min(self.people(), 20) + 2.0) / 9)

    cdef float gate(self, Track track, const Sighting* seen, float crowding) noexcept:
        cdef float weakness = WEAK_PENALTY * max(0.4 - seen.score, 0)
        if not track.id:
            return CANDIDATE_GATE - weakness
        return (HIDDEN_GATE if track.misses > 2 else SEEN_GATE) - weakness - GATE_CROWD * crowding

    cdef sweep(self):
        cdef Track track
        self.ended += [track for track in self.tracks if track.ended and track.id]
        self.tracks = [track for track in self.tracks if not track.ended]

    cdef bint is_watched(self, Track track, float slack) except -1:
        cdef Box box = track.bounds(), zone
        cdef float x = (box.x0 + box.x1) / 2, y = min(box.y1, self.picture.y1) - 1
        for corners in self.zones:
            zone = box_of(corners)
            if zone.x0 - slack <= x <= zone.x1 + slack and zone.y0 - slack <= y <= zone.y1 + slack:
                return True
        return not self.zones

    cdef bint is_over(self, Track track) except -1:
        if not track.id:
            return track.misses > 2 or track.belief < -0.15
        # Weak boxes alone do not keep a track: it has slid onto something else.
        if track.belief < 0:
            return True
        if track.age < track.leaving_until and track.outward_speed() < -LEAVING_SPEED / 2:
            return True
        if track.misses and share_inside(track.bounds(), self.picture) < LEAST_IN_VIEW:
            return True
        if track.misses and track.unseen > LOST_SECONDS:
            return True
        return not self.is_watched(track, track.tall() / 3)

    cdef bint is_ready(self, Track track) except -1:
        cdef Track other
        if track.id or track.misses or track.hits < 2 or track.belief < SURE_BELIEF:
            return False
        if track.age < track.next_check:
            return False
        # A poster or a mannequin neither goes anywhere nor stirs.
        cdef bint stirs = track.stirring > LEAST_STIRRING and track.score > STANDING_SCORE
        if track.fill < 0.08 or not (stirs or self.has_travelled(track)):
            return False
        cdef bint is_weak = track.belief < DOUBLE_BELIEF or track.score < DOUBLE_SCORE
        if track.restless > RESTLESS and track.distance_from(track.origin) < RESTLESS_TRAVEL:
            return False
        for other in self.tracks:
            if other.id and not other.misses and is_weak:
                if share_inside(track.bounds(), other.bounds()) > DOUBLE_SHARE:
                    return False
        return self.is_watched(track, 0)

    cdef bint has_travelled(self, Track track) noexcept:
        return track.distance_from(track.origin) > LEAST_TRAVEL * (1 + 12 / track.tall())

    def judge(self, Track track not None, float presence, float clearness):
        """Take a closer look's word on a ready candidate: is anyone there, and how clearly."""
        cdef float trust = 1 - LASTING_DOUBT * track.doubt_left
        track.doubt_left, presence = (track.doubt_left + 1 - presence) / 2, presence * trust
        cdef float likeness = presence * presence * (UNCLEAR + (1 - UNCLEAR) * clearness)
        track.ready = False
        if likeness > (MOVING_LIKENESS if self.has_travelled(track) else STANDING_LIKENESS):
            self.confirm(track)
        else:
            track.belief = min(track.belief, SURE_BELIEF) - MISS_BELIEF
            track.next_check = track.age + min(RECHECK_SHARE * track.age * (1.1 - presence), 2)

    cdef confirm(self, Track track):
        """Give a candidate an id: that of someone hidden who would now be there, or a new one."""
        cdef Track other, best = None
        cdef float cost, least = RETURN_GATE - RETURN_CROWD * self.crowding()
        for other in self.tracks:
            if other.id and other.misses and (cost := self.return_cost(other, track)) < least:
                best, least = other, cost
        if best is not None:
            track.id, track.age, track.belief = best.id, best.age, max(track.belief, best.belief)
            self.tracks.remove(best)
        elif self.people() < MOST_PEOPLE:
            self.last_id += 1
            track.id = self.last_id

    cdef float return_cost(self, Track hidden, Track found) noexcept:
        cdef Sighting seen
        seen.box, seen.score, seen.covered = found.bounds(), 0.4, found.mingled
        seen.neck = found.x.place
        memcpy(seen.colours, found.colours, sizeof(seen.colours))
        cdef float turn = found.x.speed - hidden.x.speed
        cdef float spread = found.x.speeds + hidden.x.speeds + (0.1 * found.tall()) ** 2
        cdef float cost = hidden.cost(&seen) + 3 * logf(1 + turn * turn / (5 * spread))
        cdef Box lost = hidden.last_seen, first = found.origin
        cdef float gap = hidden.unseen - found.age, tall = hidden.tall()
        cdef float apart = hypotf(
            first.x0 + first.x1 - lost.x0 - lost.x1, 2 * (first.y0 - lost.y0)
        ) / (2 * tall)
        if gap < -TOGETHER_SECONDS and apart > 0.25 or hidden.is_other(&seen, found.score):
            return INFINITY
        if gap < -PAIR_SECONDS and min(hidden.score, found.score) > PAIR_SCORE:
            return INFINITY
        # Someone who is coming in may be boxed in part at first.
        if hidden.age - hidden.unseen < ENTERING_SECONDS and share_inside(lost, first) > 0.5:
            return min(cost, NEAR_COST)
        if hidden.was_at_side():
            return cost
        # Nobody vanishes in mid-picture, so whoever appears near there is likely they.
        apart /= NEAR_REACH + NEAR_SPEED * max(gap, 0)
        return min(
            cost,
            NEAR_COST + 3 * apart * apart + 8 * fabsf(logf(found.tall() / tall))
            + NEAR_COLOUR * colour_surprise(hidden.colours, found.colours),
        )

    def end_all(self):
        cdef Track track
        for track in self.tracks:
            track.ended = True
        self.sweep()
