"""A model as XGBoost boosters: what is fitted, stored, cross-validated and compiled."""

import dataclasses
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost
from numpy.typing import ArrayLike, NDArray

from edgegait import energy
from edgegait._native.model import SILHOUETTE_FEATURES, choose_view
from edgegait.errors import ModelError
from edgegait.events import Estimate
from edgegait.files import atomic_path
from edgegait.model import archive, pooling
from edgegait.model.inputs import ESTIMATE_VIEW, as_energy, listed_views
from edgegait.model.library import ELF_MAGIC, SHIPPED, SHIPPED_FOLDER, read_model_file
from edgegait.model.manifest import BLOCKS, SHARED_FORESTS, Manifest, mirroring

Floats = NDArray[np.float32]


def margins(forest: xgboost.Booster, features: Floats) -> Floats:
    """A forest's raw scores. It reads as many of the leading features as it was fitted on."""
    if not len(features):
        return np.empty(0, np.float32)
    leading = np.ascontiguousarray(features[:, : forest.num_features()])
    return np.asarray(forest.inplace_predict(leading, predict_type="margin"))


def mirrored(features: Floats, manifest: Manifest) -> Floats:
    source, sign = mirroring(manifest.blocks, manifest.coefficients)
    count = features.shape[1]
    return np.asarray(features.take(source[:count], axis=1) * sign[:count])


def gender_margins(
    manifest: Manifest, forests: Sequence[xgboost.Booster], features: Floats, views: NDArray[Any]
) -> Floats:
    """The uncalibrated log-odds of female, from one forest per angle."""
    total = np.zeros(len(features), np.float32)
    for side, table in enumerate([features, mirrored(features, manifest)]):
        for forest, weight in zip(forests, manifest.weights[views, side].T, strict=True):
            used = weight > 0
            total[used] += weight[used] * margins(forest, table[used])
    return total


def silhouette_margins(
    forests: Sequence[xgboost.Booster], features: Floats, views: Sequence[int | None]
) -> Floats:
    """Whole silhouettes' margins from `pooling.FORESTS`, or NaN for what is not a person."""
    total = margins(forests[pooling.BODY], features).copy()
    faces = np.array([-1 if view is None else pooling.facing(view) for view in views], int)
    for face, forest in enumerate(forests[pooling.FIRST_FACING :]):
        total[faces == face] += margins(forest, features[faces == face])
    total[margins(forests[pooling.PERSON], features) < pooling.LEAST_FAMILIARITY] = np.nan
    return total


def block_importance(manifest: Manifest, forests: Sequence[xgboost.Booster]) -> tuple[float, ...]:
    """Each block's share of the gain in these forests."""
    gain = np.zeros(BLOCKS)
    for forest in forests:
        for feature, value in forest.get_score(importance_type="total_gain").items():
            gain[manifest.blocks[int(feature[1:]) // manifest.coefficients]] += np.sum(value)
    return tuple(np.round(gain / (gain.sum() or 1), 6).tolist())


@dataclass(frozen=True)
class TrainedModel:
    """`forests` are in the order of `manifest.forest_names`."""

    manifest: Manifest
    forests: Sequence[xgboost.Booster]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open "default", "open", "simulated" or NAME.model."""
        content = read_model_file(SHIPPED_FOLDER / f"{path}.model" if path in SHIPPED else path)
        if content.startswith(ELF_MAGIC):
            raise ModelError(f"{path} is already compiled: give the .model file that it came from")
        return cls.from_parts(*archive.unpack(content, str(path)), str(path))

    @classmethod
    def from_parts(cls, manifest: Manifest, boosters: Sequence[bytes], name: str) -> Self:
        corrupt = ModelError(f"{name} holds a corrupt forest")
        if not all(booster.startswith(b'{"') for booster in boosters):
            raise corrupt
        try:
            forests = [xgboost.Booster(model_file=bytearray(booster)) for booster in boosters]
        except (xgboost.core.XGBoostError, UnicodeDecodeError) as error:
            raise corrupt from error
        model = cls(manifest, forests)
        if any(one.num_features() > manifest.feature_count for one in model.gait_forests) or any(
            one.num_features() != SILHOUETTE_FEATURES for one in model.silhouette_forests
        ):
            raise corrupt
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        boosters = [bytes(forest.save_raw("json")) for forest in self.forests]
        with atomic_path(path) as partial:
            partial.write_bytes(archive.pack(self.manifest, boosters))

    def annotated(
        self, provenance: dict[str, Any] | None = None, scores: dict[str, Any] | None = None
    ) -> Self:
        """A copy with these JSON values added to its manifest."""
        manifest = dataclasses.replace(
            self.manifest,
            provenance=self.manifest.provenance | (provenance or {}),
            scores=self.manifest.scores | (scores or {}),
        )
        return dataclasses.replace(self, manifest=manifest)

    @property
    def gait_forests(self) -> Sequence[xgboost.Booster]:
        return self.forests[: self.manifest.gait_forest_count]

    @property
    def gender_forests(self) -> Sequence[xgboost.Booster]:
        return self.gait_forests[len(SHARED_FORESTS) :]

    @property
    def silhouette_forests(self) -> Sequence[xgboost.Booster]:
        return self.forests[self.manifest.gait_forest_count :]

    def silhouette_margins(self, features: Floats, views: Sequence[int | None]) -> list[float]:
        """Those of `Model.silhouette_margins`, without compiling."""
        return list(silhouette_margins(self.silhouette_forests, features, views).tolist())

    def predict_many(
        self, energies: Iterable[ArrayLike], views: Iterable[float | None] | None = None
    ) -> list[Estimate]:
        """The answers of `Model.predict_many`, without compiling."""
        batch = np.array([as_energy(one) for one in energies], np.float32).reshape(-1, 128, 88)
        features = energy.features(batch, self.manifest.blocks, self.manifest.coefficients)
        count = len(features)
        used = np.array(
            [ESTIMATE_VIEW] * count if views is None else listed_views(views, count), int
        )
        estimated = used == ESTIMATE_VIEW
        used[estimated] = self._views(features[estimated])
        scores = gender_margins(self.manifest, self.gender_forests, features, used)
        columns = scores, margins(self.forests[0], features), used
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [self.manifest.estimate(*row) for row in rows]

    def _views(self, features: Floats) -> NDArray[np.int32]:
        mirror = mirrored(features, self.manifest)
        obliquity, approach, leftward = (
            (margins(forest, features) + sign * margins(forest, mirror)) / 2
            for forest, sign in zip(self.forests[1:4], (1, 1, -1), strict=True)
        )
        rows = zip(obliquity, approach, leftward, strict=True)
        return self.manifest.nearest_views[[choose_view(*row, math.nan) for row in rows]]
