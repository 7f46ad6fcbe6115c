"""A model's own transforms and trees, run through stock libraries."""

import hashlib
import platform
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edgegait._native.model import ZIGZAG
from edgegait.events import Energy, Estimate
from edgegait.files import atomic_path, cache_home
from edgegait.model.manifest import BLOCK_COLUMNS, BLOCK_ROWS, Manifest, mirroring

if TYPE_CHECKING:
    import xgboost

    from edgegait.model.boosters import TrainedModel

Floats = NDArray[np.float32]
Transform = Callable[[Energy], Floats]
Forest = Callable[[Floats], Any]


def _blocks(energy: Energy, kept: NDArray[np.intp]) -> Floats:
    tiles = energy.reshape(BLOCK_ROWS, 8, BLOCK_COLUMNS, 8).swapaxes(1, 2)
    return tiles.reshape(-1, 8, 8).take(kept, 0)


def _zigzag(manifest: Manifest) -> NDArray[np.intp]:
    return np.array([8 * row + column for row, column in ZIGZAG[: manifest.coefficients]])


def scipy_transform(manifest: Manifest) -> Transform:
    """One call for all the blocks in use."""
    from scipy.fft import dctn

    kept, zigzag = np.array(manifest.blocks), _zigzag(manifest)

    def transform(energy: Energy) -> Floats:
        spectra: Floats = dctn(_blocks(energy, kept), axes=(1, 2), norm="ortho", overwrite_x=True)
        return spectra.reshape(-1, 64).take(zigzag, 1).ravel()

    return transform


def numpy_transform(manifest: Manifest) -> Transform:
    """One matrix product, for the kept coefficients alone."""
    cosines = cv2.dct(np.eye(8), flags=cv2.DCT_ROWS)
    basis = np.kron(cosines, cosines)[:, _zigzag(manifest)].astype(np.float32, order="C")
    kept = np.array(manifest.blocks)
    return lambda energy: (_blocks(energy, kept).reshape(-1, 64) @ basis).ravel()


def xgboost_forest(booster: "xgboost.Booster") -> Forest:
    booster.set_param({"nthread": 1})
    return lambda rows: booster.inplace_predict(
        rows, predict_type="margin", validate_features=False
    )


def tl2cgen_forest(booster: "xgboost.Booster") -> Forest:
    """Compiled as ours are, once: the library is cached by content."""
    import tl2cgen
    import treelite

    from edgegait.model.c_source import silenced

    key = hashlib.sha256(booster.save_raw("json") + platform.machine().encode()).hexdigest()
    library = cache_home() / "bench" / f"{key}.so"
    with silenced():
        if not library.exists():
            library.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(library) as partial:
                trees = treelite.frontend.from_xgboost(booster)
                tl2cgen.export_lib(trees, "gcc", partial, {"parallel_comp": 8}, options=["-O1"])
        predictor = tl2cgen.Predictor(library, nthread=1)
    return lambda rows: predictor.predict(tl2cgen.DMatrix(rows), pred_margin=True).ravel()


class StockModel:
    """`Model.predict` at one angle. Each forest is called once, on all the rows that it scores."""

    def __init__(
        self,
        trained: "TrainedModel",
        view: int,
        transform: Transform,
        runner: Callable[["xgboost.Booster"], Forest],
    ) -> None:
        manifest = self._manifest = trained.manifest
        self._view, self._transform = view, transform
        self._source, self._sign = mirroring(manifest.blocks, manifest.coefficients)
        self._walker = runner(trained.forests[0]), trained.forests[0].num_features()
        self._genders: Sequence[tuple[Forest, int, NDArray[np.intp], Floats]] = [
            (runner(forest), forest.num_features(), np.flatnonzero(weights), weights[weights > 0])
            for forest, weights in zip(
                trained.gender_forests, manifest.weights[view].T, strict=True
            )
            if weights.any()
        ]

    def __call__(self, energy: Energy) -> Estimate:
        plain = self._transform(energy)
        rows = np.array([plain, plain.take(self._source) * self._sign])
        walker, width = self._walker
        margin = sum(
            float(forest(rows[sides, :count]) @ weights)
            for forest, count, sides, weights in self._genders
        )
        return self._manifest.estimate(margin, float(walker(rows[:1, :width])[0]), self._view)
