# Only Cython calls this module: see native/clutter.pxd.
