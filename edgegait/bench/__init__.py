"""Timing the pipeline on this machine, beside the libraries that it replaces."""
