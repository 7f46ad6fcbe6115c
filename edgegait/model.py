"""A compiled model: a GEI in, an estimate out."""

import math
import os
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from edgegait._native.model import Library, Scorer
from edgegait.errors import InputError, ModelError
from edgegait.events import Energy, Estimate
from edgegait.library import ELF_MAGIC, SHIPPED, open_library, open_shipped, read_model_file
from edgegait.manifest import Manifest, mirroring

ESTIMATE_VIEW = -1


class Model:
    """Per-angle forests as native code. One instance may serve many threads."""

    def __init__(self, library: Library) -> None:
        self.manifest = manifest = Manifest.from_json(library.manifest, library.name)
        self._scorer = Scorer(
            library,
            np.array(manifest.blocks, np.int32),
            manifest.coefficients,
            *mirroring(manifest.blocks, manifest.coefficients),
            manifest.weights,
            manifest.nearest_views,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Open "default" (or None), "simulated", NAME.so, or NAME.model.

        A `.model` is compiled on first use, which needs the `train` extra, and then cached.
        """
        if path is None or path in SHIPPED:
            return cls(open_shipped(str(path or "default")))
        content = read_model_file(path)
        if content.startswith(ELF_MAGIC):
            # A `.model` is trusted to be data, so native code may not pass for one.
            if not os.fspath(path).lower().endswith(".so"):
                raise ModelError(f"{path} is native code: name it NAME.so if you trust it")
        else:
            from edgegait.model_cache import compiled

            content = compiled(content, str(path))
        return cls(open_library(content, str(path)))

    def predict(
        self, energy: ArrayLike, view: float | None = None, *, heading: float | None = None
    ) -> Estimate:
        """Score one (128, 88) GEI, given as floats in 0..1 or as uint8.

        `view` is the angle if known: 0 faces the camera and 90 walks toward image left.
        Otherwise it is estimated, helped by `heading`, the angle that the motion suggests.
        """
        known = ESTIMATE_VIEW if view is None else whole_degrees(view)
        margin, familiarity, used = self._scorer.score(
            as_energy(energy), known, math.nan if heading is None else heading
        )
        return self.manifest.estimate(margin, familiarity, used)

    def predict_many(
        self, energies: Iterable[ArrayLike], views: Iterable[float | None] | None = None
    ) -> list[Estimate]:
        """Score each GEI. A view of None or -1 is estimated."""
        if views is None:
            return [self.predict(energy) for energy in energies]
        energies = list(energies)
        return [
            self.predict(energy, None if view == ESTIMATE_VIEW else view)
            for energy, view in zip(energies, listed_views(views, len(energies)), strict=True)
        ]


def as_energy(energy: ArrayLike) -> Energy:
    energy = np.asarray(energy)
    if energy.shape != (128, 88):
        raise InputError(f"a GEI must have shape (128, 88), not {energy.shape}")
    if energy.dtype == np.uint8:
        energy = energy / np.float32(255)
    if energy.dtype.kind not in "fb":
        raise InputError(f"a GEI must hold floats in 0..1 or uint8, not {energy.dtype}")
    return np.ascontiguousarray(energy, np.float32)


def whole_degrees(view: float) -> int:
    try:
        return round(float(view)) % 360
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"view must be an angle in degrees, not {view!r}") from None


def listed_views(views: Iterable[float | None], count: int) -> list[int]:
    """One view in 0..359 for each of `count` GEIs, or ESTIMATE_VIEW."""
    listed = [
        ESTIMATE_VIEW if view is None or view == ESTIMATE_VIEW else whole_degrees(view)
        for view in views
    ]
    if len(listed) != count:
        raise InputError(f"there are {count} GEIs but {len(listed)} views")
    return listed
