# Only Cython calls this module: see native/ghosts.pxd.
