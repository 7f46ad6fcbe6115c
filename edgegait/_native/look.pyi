# Only Cython calls this module: see native/look.pxd.
