"""How solids become pixels: the camera, outlines, the hall, and the faults of a real mask."""
