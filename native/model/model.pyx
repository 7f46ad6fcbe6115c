"""From an aligned picture to scores: the block DCT, and the call into compiled forests."""

include "dct.pxi"
include "shape.pxi"
include "forest.pxi"
include "pool.pxi"
