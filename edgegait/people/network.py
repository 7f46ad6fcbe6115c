"""A shipped network of signed bytes, run by LiteRT on one thread."""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from edgegait._native.people import without_c_messages
from edgegait.errors import ModelError

Floats = NDArray[np.float32]
Fitted = dict[tuple[int, ...], Interpreter]

WEIGHTS = Path(__file__).parent / "weights"
# Fitting a network to another shape takes nearly as long as running it, so some are kept. They
# never give memory back, so inputs of over `SMALL_BYTES` have their own few.
SMALL_BYTES, KEPT_SMALL, KEPT_LARGE = 24_000, 4, 2


class Network:
    """Use it from one thread at a time. Unless it is `flexible`, it takes only one shape."""

    def __init__(self, name: str, *, flexible: bool = False) -> None:
        try:
            content = (WEIGHTS / f"{name}.tflite").read_bytes()
        except OSError as error:
            raise ModelError(f"the {name} network is missing: reinstall edgegait") from error
        self._small: Fitted = {}
        self._large: Fitted = {}
        # Packing the weights is slow, and should not fall on a frame.
        count = KEPT_SMALL + KEPT_LARGE if flexible else 1
        self._unused = [Interpreter(model_content=content, num_threads=1) for _ in range(count)]
        for interpreter in self._unused:
            # LiteRT announces itself here, and has no setting against it.
            without_c_messages(interpreter.allocate_tensors)
        self._outputs = [output["index"] for output in self._unused[0].get_output_details()]

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """Those that need no fitting."""
        return [*self._large, *self._small]

    def __call__(self, planes: NDArray[np.int8]) -> list[Floats]:
        """Takes and gives rows, columns and channels."""
        kept = self._small if planes.size <= SMALL_BYTES else self._large
        interpreter = kept[planes.shape] = kept.pop(planes.shape, None) or self._fit(planes, kept)
        interpreter.set_tensor(0, planes[None])
        interpreter.invoke()
        return [interpreter.get_tensor(index)[0] for index in self._outputs]

    def _fit(self, planes: NDArray[np.int8], kept: Fitted) -> Interpreter:
        is_full = len(kept) == (KEPT_SMALL if kept is self._small else KEPT_LARGE)
        interpreter = kept.pop(next(iter(kept))) if is_full else self._unused.pop()
        interpreter.resize_tensor_input(0, (1, *planes.shape))
        interpreter.allocate_tensors()
        return interpreter
