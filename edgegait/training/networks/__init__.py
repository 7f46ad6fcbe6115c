"""Rebuilding the finder and the cutter. Needs the `networks` extra."""
