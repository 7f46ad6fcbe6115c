"""Ours against the libraries that someone would use in its place."""

import array
import itertools
import shutil
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from edgegait._native import kernels
from edgegait.bench import stock_model
from edgegait.bench.cnt import RemoteCnt
from edgegait.bench.footage import Clip
from edgegait.bench.loop import on_i420
from edgegait.bench.stock import FrontEnd, PaperPipeline
from edgegait.bench.timing import (
    Contender,
    Paced,
    Picture,
    Step,
    Timed,
    paced_frames,
    race,
    rounded,
)
from edgegait.energy import features
from edgegait.events import Energy
from edgegait.model import Model
from edgegait.pipeline import Pipeline
from edgegait.simulation.population import population

Row = dict[str, Any]

VIEW = 90
GEIS = 100
PREDICTIONS = 1000
OURS, STOCK = "process, I420", "stock front end, grey"


class Pair(NamedTuple):
    our_name: str
    ours: Contender
    peer_name: str
    peer: Contender


class Peers:
    """`skipped` says which peers cannot run here, and how to get them."""

    def __init__(self, model: str, cnt: RemoteCnt | None, advance: Callable[[int], None]) -> None:
        self._model, self._cnt, self._advance = Model.load(model), cnt, advance
        self.skipped = [] if cnt else ["CNT: name a Python with OpenCV's contrib build (--contrib)"]
        self._trained = None
        if not (find_spec("xgboost") and find_spec("scipy")):
            self.skipped.append('SciPy, XGBoost and TL2cgen: pip install ".[train]"')
        elif model.lower().endswith(".so"):
            self.skipped.append("XGBoost and TL2cgen: give the .model file, not the compiled one")
        else:
            from edgegait.model.boosters import TrainedModel

            self._trained = TrainedModel.load(model)

    def on_clip(self, clip: Clip) -> list[Row]:
        levels = kernels.available_levels()
        ours, stock = Timed(self._on_i420(), "i420"), Timed(FrontEnd(), "grey")
        pairs = [Pair(OURS, ours, STOCK, stock)]
        for level in reversed(levels[: levels.index(kernels.LEVEL)]):
            held = Timed(self._on_i420(level), "i420")
            pairs.append(Pair(f"{OURS}, {level}", held, STOCK, stock))
        bgr, stock_bgr = Timed(self._pipeline().process, "bgr"), Timed(FrontEnd(), "bgr")
        pairs += [
            Pair("process, BGR", bgr, "stock front end, BGR", stock_bgr),
            Pair(OURS, ours, "stock, no shadow test, grey", Timed(FrontEnd(shadows=False), "grey")),
            Pair(OURS, ours, "stock, KNN, grey", Timed(FrontEnd("KNN"), "grey")),
            Pair(OURS, ours, *self._paper_pipeline()),
        ]
        if self._cnt:
            pairs.append(Pair(OURS, ours, "CNT subtraction alone, grey", self._cnt))
        paced = paced_frames(clip.length, 2)
        live, stock_live = Paced(self._on_i420(), "i420", paced), Paced(FrontEnd(), "grey", paced)
        pairs.append(Pair(f"{OURS}, at 30 fps", live, "stock, grey, at 30 fps", stock_live))
        return _race(clip.title, clip.pictures(), pairs, self._advance)

    def on_empty(self, clip: Clip) -> list[Row]:
        pair = Pair(OURS, Timed(self._on_i420(), "i420"), STOCK, Timed(FrontEnd(), "grey"))
        return _race(clip.title, clip.pictures(), [pair], self._advance)

    def on_energies(self) -> list[Row]:
        model, manifest = self._model, self._model.manifest
        blocks, count = array.array("i", manifest.blocks), manifest.coefficients
        ours = {
            "block DCT": _on_gei(lambda energy: features(energy[None], blocks, count)),
            "Model.predict": _on_gei(lambda energy: model.predict(energy, VIEW)),
        }
        rivals: list[tuple[str, str, Callable[[Energy], object]]] = [
            ("block DCT", "NumPy matrix product", stock_model.numpy_transform(manifest))
        ]
        if self._trained:
            scipy = stock_model.scipy_transform(manifest)
            rivals.append(("block DCT", "SciPy dctn", scipy))
            runners = {"XGBoost inplace_predict": stock_model.xgboost_forest}
            if find_spec("tl2cgen") and shutil.which("gcc"):
                runners["TL2cgen Predictor"] = stock_model.tl2cgen_forest
            else:
                self.skipped.append("TL2cgen: it needs gcc, and has no aarch64 wheel")
            for name, runner in runners.items():
                rival = stock_model.StockModel(self._trained, VIEW, scipy, runner)
                rivals.append(("Model.predict", f"SciPy and {name}", rival))
        pairs = [Pair(task, ours[task], name, _on_gei(rival)) for task, name, rival in rivals]
        energies = population(range(GEIS), views=[VIEW]).energies / np.float32(255)
        pictures = itertools.cycle(Picture(energy, 0) for energy in energies)
        return _race("one GEI, angle given", itertools.islice(pictures, PREDICTIONS), pairs)

    def _pipeline(self, level: str | None = None) -> Pipeline:
        usual, kernels.LEVEL = kernels.LEVEL, level or kernels.LEVEL
        try:
            return Pipeline(self._model)
        finally:
            kernels.LEVEL = usual

    def _on_i420(self, level: str | None = None) -> Step:
        return on_i420(self._pipeline(level))

    def _paper_pipeline(self) -> tuple[str, Timed]:
        transform = stock_model.numpy_transform(self._model.manifest)
        if self._trained is None:
            return "paper's, no trees, grey", Timed(PaperPipeline(transform), "grey")
        score = stock_model.StockModel(self._trained, VIEW, transform, stock_model.xgboost_forest)
        return "paper's pipeline, grey", Timed(PaperPipeline(score), "grey")


def _on_gei(call: Callable[[Energy], object]) -> Timed:
    return Timed(lambda energy, _: call(energy), "as is")


def _race(
    subject: str,
    pictures: Iterable[Picture],
    pairs: list[Pair],
    advance: Callable[[int], None] = lambda count: None,
) -> list[Row]:
    race(pictures, dict.fromkeys(one for pair in pairs for one in (pair.ours, pair.peer)), advance)
    return [
        {
            "on": subject,
            "ours": our_name,
            "peer": peer_name,
            "ours_ms": ours.cpu_ms(),
            "peer_ms": peer.cpu_ms(),
            "ratio": rounded(peer.cpu_ms() / ours.cpu_ms()),
        }
        for our_name, ours, peer_name, peer in pairs
    ]
