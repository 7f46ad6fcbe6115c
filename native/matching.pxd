from edgegait._native.figures cimport Figures
from edgegait._native.look cimport Scene
from edgegait._native.tracks cimport Track

cdef void match_figures(
    Track* tracks, int count, const Figures* found, Scene scene, int* claims
) noexcept nogil
cdef void share_figures(Track* tracks, int count, const Figures* found, int* claims) noexcept nogil
