"""Running the finder and the cutter, and when to."""
