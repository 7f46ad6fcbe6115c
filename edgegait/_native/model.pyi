import numpy as np
from numpy.typing import NDArray

INTERFACE_VERSION: int
SILHOUETTE_FEATURES: int
LOOK_FEATURES: int

class Pool:
    weight: float
    def add(self, features: NDArray[np.float32], margin: float, weight: float = 1) -> None: ...
    @property
    def margin(self) -> float: ...

def memory_file() -> int: ...

class Library:
    name: str
    manifest: bytes
    def __init__(self, path: bytes, name: str, descriptor: int = -1) -> None: ...
    def margins(self, features: NDArray[np.float32]) -> list[float]: ...
    def margin(self, forest: int, features: NDArray[np.float32]) -> float: ...

class Scorer:
    def __init__(
        self,
        library: Library,
        blocks: NDArray[np.int32],
        coefficients: int,
        mirror_source: NDArray[np.int32],
        mirror_sign: NDArray[np.float32],
        weights: NDArray[np.float32],
        nearest_views: NDArray[np.int32],
        silhouette_forests: int,
    ) -> None: ...
    def score(
        self, energy: NDArray[np.float32], view: int, heading: float
    ) -> tuple[float, float, int]: ...

def choose_view(obliquity: float, approach: float, leftward: float, heading: float) -> int: ...

ZIGZAG: tuple[tuple[int, int], ...]

def transform_many(
    energies: NDArray[np.float32],
    blocks: NDArray[np.int32],
    coefficients: int,
    out: NDArray[np.float32],
) -> None: ...
def describe_silhouettes(pictures: NDArray[np.uint8], out: NDArray[np.float32]) -> None: ...
