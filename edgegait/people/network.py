"""A shipped network, run by ncnn on one thread."""

from functools import cache
from pathlib import Path

import ncnn
import numpy as np
from numpy.typing import NDArray

from edgegait.errors import ModelError

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).parent / "weights"


class Network:
    def __init__(self, name: str) -> None:
        self._net = net = ncnn.Net()
        net.opt.num_threads = 1
        # Full floats everywhere, so that CPUs differ only in the last bits.
        net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = net.opt.use_fp16_packed = False
        net.opt.use_bf16_storage = False
        path = WEIGHTS / name
        if net.load_param(f"{path}.param") or net.load_model(f"{path}.bin"):
            raise ModelError(f"the {name} network is missing from this install: reinstall edgegait")
        self._outputs = sorted(net.output_names())

    def __call__(self, planes: Floats) -> list[Floats]:
        extractor = self._net.create_extractor()
        extractor.input("in0", ncnn.Mat(planes))
        return [np.asarray(extractor.extract(name)[1]) for name in self._outputs]


@cache
def shipped(name: str) -> Network:
    """Pipelines share one copy of each network."""
    return Network(name)
