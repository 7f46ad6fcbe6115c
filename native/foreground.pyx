"""From a picture to a clean mask and its blobs, in four stages."""

from edgegait._native.background cimport learn, new_background, reseed
from edgegait._native.bitmask cimport clear, median, new_bits, paint
from edgegait._native.blobs cimport find_blobs, new_blobs
from edgegait._native.ghosts cimport clear_ghosts
from edgegait._native.lighting cimport follow_light, forget_noise, probe
from edgegait._native.planes cimport Planes
from edgegait._native.shadows cimport drop_clutter, drop_floor_shadows, drop_soft_shadows
from edgegait._native.shapes cimport Rect
from edgegait._native.steadiness cimport ANCHORS, camera_moved, choose_anchors

# The camera is at rest once nothing has shifted for this long.
cdef float SETTLE_SECONDS = 0.35
cdef float JOLT_SECONDS = 0.21
# Ghosts are sought more often in a new model, which holds whoever was in its first picture.
cdef float GHOST_SECONDS = 0.31
cdef float EARLY_GHOST_SECONDS = 0.06
cdef float EARLY_SECONDS = 2


cdef void set_up_foreground(
    Foreground* foreground, Arena arena, int width, int height, int window, const Kernels* kernels
) except *:
    foreground.background = new_background(arena, width, height, kernels)
    foreground.blobs = new_blobs(arena, width, height)
    foreground.median_size = window
    foreground.evidence.changed = new_bits(arena, width, height)
    foreground.evidence.shade = new_bits(arena, width, height)
    foreground.evidence.soft = new_bits(arena, width, height)
    foreground.evidence.stirred = new_bits(arena, width, height)
    foreground.mask = new_bits(arena, width, height)
    foreground.watched = new_bits(arena, width, height)
    foreground.still = new_bits(arena, width, height)
    foreground.occupied = new_bits(arena, width, height)
    foreground.frozen = new_bits(arena, width, height)
    paint(&foreground.watched, Rect(0, 0, width, height), True)


cdef void start_scene(Foreground* foreground) noexcept nogil:
    reseed(&foreground.background)
    choose_anchors(&foreground.anchors, &foreground.background.planes, ANCHORS)


cdef bint is_at_rest(Foreground* foreground, float elapsed) noexcept nogil:
    """Whether the model fits this picture's aim. While the camera moves, it is started again."""
    cdef const Planes* planes = &foreground.background.planes
    if camera_moved(&foreground.anchors, planes, &foreground.watched, &foreground.occupied):
        foreground.settling = SETTLE_SECONDS
        foreground.upset += elapsed
        # After a blank frame or a jolt the old model may fit again, and it knows what people hide.
        if foreground.upset > JOLT_SECONDS:
            start_scene(foreground)
        return False
    if foreground.upset <= JOLT_SECONDS:
        foreground.settling = foreground.upset = 0
        return True
    foreground.settling -= elapsed
    if foreground.settling <= 0:
        foreground.upset = 0
        start_scene(foreground)
    return False


cdef void find_changes(Foreground* foreground, float elapsed) noexcept nogil:
    cdef Background* background = &foreground.background
    if not foreground.seeded:
        forget_noise(&foreground.lighting, background)
        start_scene(foreground)
        foreground.seeded = True
    if not foreground.since_ghosts:
        clear(&foreground.evidence.stirred)
    probe(&foreground.lighting, background, &foreground.watched, &foreground.occupied, elapsed)
    if is_at_rest(foreground, elapsed):
        follow_light(&foreground.lighting, background, &foreground.occupied)
        background.kernels.detect(&background.planes, &foreground.watched, &foreground.evidence)
    else:
        clear(&foreground.evidence.changed)


cdef void clean_mask(Foreground* foreground) noexcept nogil:
    drop_soft_shadows(&foreground.evidence)
    median(&foreground.evidence.changed, foreground.median_size, &foreground.mask)


cdef void find_bodies(Foreground* foreground, float elapsed) noexcept nogil:
    cdef bint early = foreground.background.age < EARLY_SECONDS
    foreground.since_ghosts += elapsed
    if foreground.since_ghosts >= (EARLY_GHOST_SECONDS if early else GHOST_SECONDS):
        foreground.since_ghosts = 0
        clear_ghosts(
            &foreground.background.planes,
            &foreground.evidence,
            &foreground.mask,
            &foreground.frozen,
            early,
            &foreground.still,
            &foreground.blobs,
        )
    find_blobs(&foreground.mask, &foreground.blobs)
    drop_floor_shadows(&foreground.evidence, &foreground.blobs, &foreground.mask)
    drop_clutter(&foreground.evidence, &foreground.blobs, &foreground.mask)


cdef void learn_scene(Foreground* foreground, float elapsed) noexcept nogil:
    # While the camera settles the model must stay as it is, or a slow pan would go unseen.
    if foreground.settling <= 0:
        learn(&foreground.background, &foreground.frozen, elapsed)
        choose_anchors(&foreground.anchors, &foreground.background.planes, 2)
