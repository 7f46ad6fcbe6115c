"""A shipped network of signed bytes, run by LiteRT on one thread."""

from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from edgegait._native.people import without_c_messages
from edgegait.errors import ModelError

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).parent / "weights"
# Fitting a network to another shape takes about as long as running it.
KEPT_SHAPES = 6


class Network:
    """Use it from one thread at a time."""

    def __init__(self, name: str) -> None:
        try:
            self._content = (WEIGHTS / f"{name}.tflite").read_bytes()
        except OSError as error:
            raise ModelError(f"the {name} network is missing: reinstall edgegait") from error
        self._fitted: dict[tuple[int, ...], Interpreter] = {}
        self._outputs: list[int] = []

    def __call__(self, planes: NDArray[np.int8]) -> list[Floats]:
        """Takes and gives rows, columns and channels."""
        interpreter = self._fitted.pop(planes.shape, None) or self._fit(planes.shape)
        self._fitted[planes.shape] = interpreter
        interpreter.set_tensor(0, planes[None])
        interpreter.invoke()
        return [interpreter.get_tensor(index)[0] for index in self._outputs]

    def _fit(self, shape: tuple[int, ...]) -> Interpreter:
        if len(self._fitted) == KEPT_SHAPES:
            interpreter = self._fitted.pop(next(iter(self._fitted)))
        else:
            interpreter = Interpreter(model_content=self._content, num_threads=1)
            self._outputs = [output["index"] for output in interpreter.get_output_details()]
        interpreter.resize_tensor_input(0, (1, *shape))
        # LiteRT announces itself here, and has no setting against it.
        without_c_messages(interpreter.allocate_tensors)
        return interpreter
