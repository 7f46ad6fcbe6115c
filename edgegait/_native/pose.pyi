# Only Cython calls this module: see native/pose.pxd.
