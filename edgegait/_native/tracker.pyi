# Only Cython calls this module: see native/tracker.pxd.
