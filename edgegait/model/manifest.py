"""Everything about a model but its trees, and the rules that turn their scores into an answer."""

import base64
import json
import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from edgegait._native.model import SILHOUETTE_FEATURES, ZIGZAG, Pool
from edgegait.errors import ModelError
from edgegait.events import Estimate
from edgegait.model.angles import angle_between
from edgegait.model.pooling import CYCLE_FRAMES, FORESTS, Pooling, log_odds, logistic

FORMAT_VERSION = 2
BLOCK_ROWS, BLOCK_COLUMNS = 16, 11
BLOCKS = BLOCK_ROWS * BLOCK_COLUMNS

# Every model starts with these forests; one gender forest per angle follows, and then, if it
# scores single silhouettes, `pooling.FORESTS`.
#   walker:    log-odds that the picture is a walker's GEI
#   obliquity: 0 when the walker faces toward or away from the camera, 1 when side on
#   approach:  log-odds of walking toward the camera
#   leftward:  log-odds of walking toward image left
SHARED_FORESTS = ("walker", "obliquity", "approach", "leftward")


def mirroring(
    blocks: tuple[int, ...], coefficients: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """`features[source] * sign` are the features of the mirror image."""
    position = {block: index for index, block in enumerate(blocks)}
    twins = [position[block + BLOCK_COLUMNS - 1 - 2 * (block % BLOCK_COLUMNS)] for block in blocks]
    source = np.add.outer(np.multiply(twins, coefficients), np.arange(coefficients))
    sign = 1 - 2 * (np.array([column for _, column in ZIGZAG[:coefficients]]) % 2)
    return source.ravel().astype(np.int32), np.tile(sign, len(blocks)).astype(np.float32)


@dataclass(frozen=True)
class Manifest:
    """`p_female` is the logistic of `slope * margin + offset`; inside `band` it is unsure.

    The margin averages the forests, plain and mirrored, within `blend` degrees of the view.
    `people` and `walks` hold digests of the training data, by which `evaluate` knows it.
    `silhouettes` names the masks that its GEIs are made of. Without `pooling` it scores only GEIs.
    """

    angles: tuple[int, ...]
    blocks: tuple[int, ...]
    coefficients: int
    blend: float = 0.0
    slope: float = 1.0
    offset: float = 0.0
    band: tuple[float, float] = (0.5, 0.5)
    min_familiarity: float = 0.0
    people: tuple[str, ...] = ()
    walks: str = field(default="", repr=False)
    importance: tuple[float, ...] = (0.0,) * BLOCKS
    provenance: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    silhouettes: str = "mixture"
    pooling: Pooling | None = None

    def __post_init__(self) -> None:
        def whole(values: tuple[int, ...], limit: int) -> bool:
            inside = all(type(value) is int and 0 <= value < limit for value in values)
            return inside and 0 < len(values) == len(set(values))

        def finite(*values: float) -> bool:
            return all(isinstance(value, int | float) and math.isfinite(value) for value in values)

        checks = {
            "silhouettes": self.silhouettes in ("cutter", "mixture"),
            "angles": whole(self.angles, 360),
            "blocks": whole(self.blocks, BLOCKS),
            "coefficients": whole((self.coefficients,), 65) and self.coefficients > 0,
            "calibration": finite(self.blend, self.slope, self.offset, self.min_familiarity),
            "band": len(self.band) == 2 and 0 <= self.band[0] <= self.band[1] <= 1,
            "people": all(isinstance(person, str) for person in self.people),
            "walks": len(base64.b64decode(self.walks)) % 8 == 0,
            "importance": len(self.importance) == BLOCKS and finite(*self.importance),
            "provenance": isinstance(self.provenance, dict) and isinstance(self.scores, dict),
        }
        for name, sound in checks.items():
            if not sound:
                raise ModelError(f"invalid {name}")
        # Fails unless each block's mirror image is listed too.
        mirroring(self.blocks, self.coefficients)

    @classmethod
    def from_json(cls, text: bytes, name: str) -> Self:
        """Parse the manifest of the model called `name`."""
        try:
            values = json.loads(text)
            version = values.pop("version")
            if version <= FORMAT_VERSION:
                values |= {key: tuple(one) for key, one in values.items() if type(one) is list}
                if values.get("pooling") is not None:
                    values["pooling"] = Pooling(**values["pooling"])
                return cls(**values)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise ModelError(f"{name} has a corrupt manifest: {error}") from error
        raise ModelError(
            f"{name} has format version {version}, and this edgegait reads up to "
            f"{FORMAT_VERSION}: upgrade edgegait"
        )

    def to_json(self) -> bytes:
        stored = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return json.dumps({"version": FORMAT_VERSION, **stored}, default=asdict).encode()

    @property
    def feature_count(self) -> int:
        return len(self.blocks) * self.coefficients

    @property
    def longest_row(self) -> int:
        """The most features that any forest reads."""
        return max(self.feature_count, SILHOUETTE_FEATURES if self.pooling else 0)

    @property
    def gait_forest_count(self) -> int:
        return len(SHARED_FORESTS) + len(self.angles)

    @property
    def forest_names(self) -> list[str]:
        by_angle = (f"gender_{angle:03}" for angle in self.angles)
        return [*SHARED_FORESTS, *by_angle, *(FORESTS if self.pooling else ())]

    @cached_property
    def _covered(self) -> NDArray[np.int32]:
        """The angles that the forests cover: as trained, then mirrored."""
        angles = np.array(self.angles, np.int32)
        return np.concatenate([angles, -angles % 360])

    @cached_property
    def _distances(self) -> NDArray[np.float64]:
        return np.asarray(angle_between(np.arange(360)[:, None], self._covered))

    @cached_property
    def nearest_views(self) -> NDArray[np.int32]:
        """The covered angle nearest to each of 0..359."""
        return np.asarray(self._covered[self._distances.argmin(axis=1)])

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """Each gender forest's share of the margin, indexed by view, mirrored and angle."""
        weights = np.maximum(self.blend - self._distances, 0)
        alone = np.flatnonzero(weights.sum(axis=1) == 0)
        weights[alone, self._distances[alone].argmin(axis=1)] = 1
        weights /= weights.sum(axis=1, keepdims=True)
        return weights.astype(np.float32).reshape(360, 2, len(self.angles))

    def estimate(self, margin: float, familiarity: float, view: int) -> Estimate:
        """The answer for one GEI's scores."""
        if not familiarity >= self.min_familiarity:
            return Estimate("unknown", None, view, "unfamiliar")
        return self.decide(logistic(self.slope * margin + self.offset), view)

    def estimate_pooled(self, pool: Pool, gait: Estimate, frames: int) -> Estimate:
        """The answer for some silhouettes, given the estimate for the mean of `frames` of them."""
        cycle = min(frames / CYCLE_FRAMES, 1)
        if self.pooling is None:
            if cycle == 1 or gait.p_female is None:
                return gait
            return self.decide(logistic(cycle * log_odds(gait.p_female)), gait.view)
        if not pool.weight:
            return Estimate("unknown", None, gait.view, "unfamiliar")
        odds = self.pooling.odds(pool, gait.p_female if cycle == 1 else None)
        return self.pooling.decide(pool, odds, gait.view)

    def decide(self, p_female: float, view: int | None) -> Estimate:
        """Apply the unsure band."""
        if self.band[0] < p_female < self.band[1]:
            return Estimate("unknown", p_female, view, "unsure")
        return Estimate("female" if p_female > 0.5 else "male", p_female, view, None)
