import numpy as np
from numpy.typing import NDArray

ZIGZAG: tuple[tuple[int, int], ...]

def transform_many(
    energies: NDArray[np.float32],
    blocks: NDArray[np.int32],
    coefficients: int,
    out: NDArray[np.float32],
) -> None: ...
