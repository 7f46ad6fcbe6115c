# Only Cython calls this module: see native/rhythm.pxd.
