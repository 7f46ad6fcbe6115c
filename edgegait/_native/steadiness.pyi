# Only Cython calls this module: see native/steadiness.pxd.
