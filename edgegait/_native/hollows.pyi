# Only Cython calls this module: see native/hollows.pxd.
