# Only Cython calls this module: see native/gait.pxd.
