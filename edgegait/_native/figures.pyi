# Only Cython calls this module: see native/figures.pxd.
