"""The one place that chooses an instruction set."""

import os
from importlib import import_module

from edgegait._native.cpu import available_levels
from edgegait.errors import InputError

__all__ = ["LEVEL", "available_levels", "table"]

LEVEL = os.environ.get("EDGEGAIT_KERNELS", "").strip().lower() or available_levels()[-1]


def table() -> object:
    """The pixel kernels of `LEVEL`, as a capsule."""
    if LEVEL not in available_levels():
        raise InputError(
            f"EDGEGAIT_KERNELS is {LEVEL!r}, but this CPU runs {', '.join(available_levels())}"
        )
    return import_module(f"edgegait._native.pixels_{LEVEL}").TABLE
