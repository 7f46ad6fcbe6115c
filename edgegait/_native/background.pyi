# Only Cython calls this module: see native/background.pxd.
