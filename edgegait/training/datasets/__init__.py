"""Labelled walks: finding, reading, caching and collecting them."""

from edgegait.training.datasets.loader import Dataset, load

__all__ = ["Dataset", "load"]
