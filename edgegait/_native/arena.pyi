# Only Cython calls this module: see native/arena.pxd.
