# Only Cython calls this module: see native/foreground.pxd.
