"""Labelled walks and stills: finding, reading, caching and collecting them."""

from edgegait.training.datasets.discovery import has_own_labels
from edgegait.training.datasets.loader import Dataset, join, load

__all__ = ["Dataset", "has_own_labels", "join", "load"]
