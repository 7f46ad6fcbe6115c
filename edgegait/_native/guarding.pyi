# Only Cython calls this module: see native/guarding.pxd.
