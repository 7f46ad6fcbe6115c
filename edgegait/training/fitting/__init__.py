"""Growing and calibrating a model's forests."""

from edgegait.training.fitting.adaptation import adapt
from edgegait.training.fitting.trainer import fit

__all__ = ["adapt", "fit"]
