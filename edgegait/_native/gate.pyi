# Only Cython calls this module: see native/gate.pxd.
