# Only Cython calls this module: see native/shadows.pxd.
