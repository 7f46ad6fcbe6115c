# Only Cython calls this module: see native/tracks.pxd.
