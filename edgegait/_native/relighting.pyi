# Only Cython calls this module: see native/relighting.pxd.
