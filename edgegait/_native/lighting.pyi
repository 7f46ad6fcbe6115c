# Only Cython calls this module: see native/lighting.pxd.
