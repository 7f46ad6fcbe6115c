# Only Cython calls this module: see native/matching.pxd.
