from edgegait._native.background cimport Background
from edgegait._native.bitmask cimport Bits

cdef enum:
    PROBE_COLUMNS = 32
    PROBE_ROWS = 24
    PROBES = 32 * 24


cdef struct Lighting:
    # Standard deviations of the camera's noise; negative until measured.
    float luma_noise, chroma_noise
    # Each probe's last level, or 0 if it was not read.
    unsigned char[PROBE_ROWS][PROBE_COLUMNS] before
    # The probes that nobody covers in this frame.
    int count
    # How many of them changed colour just as the one before did.
    int tinted
    short[PROBES] column
    short[PROBES] level
    short[PROBES] change
    short[PROBES] limit


cdef void forget_noise(Lighting* lighting, Background* background) noexcept nogil
cdef void probe(
    Lighting* lighting,
    Background* background,
    const Bits* watched,
    const Bits* occupied,
    float elapsed,
) noexcept nogil
cdef void follow_light(
    Lighting* lighting, Background* background, const Bits* occupied
) noexcept nogil
