"""Scoring a model, or a way of making one, on people whom it has not seen."""

from edgegait.training.evaluation.outcomes import answer, cross_validate

__all__ = ["answer", "cross_validate"]
