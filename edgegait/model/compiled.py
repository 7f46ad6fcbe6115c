"""A compiled model: silhouettes or a GEI in, an estimate out."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from edgegait._native.model import Library, Pool, Scorer
from edgegait.energy import Silhouettes, silhouette_features
from edgegait.errors import ModelError
from edgegait.events import Estimate
from edgegait.model import pooling
from edgegait.model.inputs import ESTIMATE_VIEW, as_energy, listed_views, whole_degrees
from edgegait.model.library import ELF_MAGIC, SHIPPED, open_library, open_shipped, read_model_file
from edgegait.model.manifest import Manifest, mirroring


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
            len(pooling.FORESTS) if manifest.pooling else 0,
        )
        self._margin, self._first = library.margin, manifest.gait_forest_count

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Open "default" (or None), "open", "simulated", NAME.so, or NAME.model.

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
            from edgegait.model.cache import compiled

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

    def predict_silhouettes(
        self, masks: Iterable[ArrayLike], view: float | None = None
    ) -> Estimate:
        """Score any number of one person's whole masks, in any order and of any size.

        Masks that look alike count as fewer. Empty ones are passed over.
        """
        known = None if view is None else whole_degrees(view)
        silhouettes, pool = Silhouettes(), Pool()
        for mask in masks:
            if (height := silhouettes.add(mask)) and self.manifest.pooling:
                features = silhouette_features(silhouettes.latest[None])[0]
                if not math.isnan(margin := self.body_margin(features, known)):
                    pool.add(features, margin, pooling.size_weight(height))
        gait = self.predict(silhouettes.energy(), known)
        return self.manifest.estimate_pooled(pool, gait, silhouettes.count)

    def body_margin(self, features: NDArray[np.float32], view: float | None) -> float:
        """A whole silhouette's uncalibrated log-odds of female, or NaN if it is not a person."""
        margin, first = self._margin, self._first
        if margin(first + pooling.PERSON, features) < pooling.LEAST_FAMILIARITY:
            return math.nan
        total = margin(first + pooling.BODY, features)
        if view is not None:
            total += margin(first + pooling.FIRST_FACING + pooling.facing(view), features)
        return total

    def upper_margin(self, features: NDArray[np.float32]) -> float:
        """The same for a silhouette that ends at the waist, which is taken to be a person."""
        return self._margin(self._first + pooling.UPPER, features)

    def silhouette_margins(
        self, features: NDArray[np.float32], views: Sequence[int | None]
    ) -> list[float]:
        return list(map(self.body_margin, features, views))
