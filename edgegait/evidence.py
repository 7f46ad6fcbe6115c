"""One track's estimate, built from its single silhouettes and its straight walks."""

import math

import numpy as np

from edgegait._native.gait import WalkRecorder, bounds
from edgegait._native.model import Pool
from edgegait.energy import SHAPE, aligned, silhouette_features
from edgegait.events import Energy, Estimate, Gender
from edgegait.model import Model
from edgegait.model.pooling import size_weight
from edgegait.people.cutter import UPPER_BODY, Outline

SETTLED_STEPS = 4
LONG_STEPS = 8
# An outline's weight rises from 0 to 1 between these qualities, and it is scored from the least.
USELESS, LEAST_QUALITY, FLAWLESS = 0.35, 0.6, 0.9
# A shorter share of the stature is a body without its legs, which counts for so much less.
LEAST_LENGTH, UPPER_WEIGHT = 0.88, 0.8
# The answer is clear when the weight times the squared log-odds reaches this.
CLEAR, LEAST_WEIGHT, MOST_WEIGHT = 16.0, 2.5, 14.0
# The weight that a fresh look asks for.
FRESH_WEIGHT = 0.8
# The log-odds that it takes to overturn an answer. A track that turns is often of two people.
REVERSAL = 1.15
# While more silhouettes may come, the first answer needs these log-odds over the weight so far.
FIRST_CAUTION = 1.1


class Evidence:
    """Each walk has its own GEI. Their mean, weighted by steps, is pooled with the silhouettes.

    Once it is `settled`, more silhouettes of the same kind would not change the answer.
    """

    def __init__(self, model: Model, energy_threshold: float, kernels: object) -> None:
        self.estimate: Estimate | None = None
        self.settled = model.manifest.pooling is None
        self.cycles = 0.0
        self.energy: Energy | None = None
        self.walk_view: int | None = None
        self._model, self._energy_threshold, self._kernels = model, energy_threshold, kernels
        self._pool, self._wanted_weight = Pool(), LEAST_WEIGHT
        self._said: Gender = "unknown"
        self._gait: Estimate | None = None
        self._walk_p: float | None = None
        self._steps = self._earlier_steps = self._scored_steps = 0
        self._scored_sum = 0.0

    @property
    def has_answer(self) -> bool:
        return self.estimate is not None and self.estimate.gender != "unknown"

    def add_outline(self, outline: Outline, view: float | None, trust: float = 1) -> bool:
        """Score one cut, whole or down to the waist. Returns whether it was good enough."""
        if max(outline.whole, outline.upper) < LEAST_QUALITY:
            return False
        _, top, _, bottom = bounds(outline.silhouette)
        if outline.whole >= LEAST_QUALITY and bottom - top >= LEAST_LENGTH * outline.stature:
            features = silhouette_features(aligned(self._kernels, outline.silhouette)[None])[0]
            margin, weight = self._model.body_margin(features, view), _trust(outline.whole)
        elif outline.upper >= LEAST_QUALITY:
            picture = aligned(self._kernels, outline.silhouette, round(outline.stature), UPPER_BODY)
            features = silhouette_features(picture[None])[0]
            margin = self._model.upper_margin(features)
            weight = UPPER_WEIGHT * _trust(outline.upper)
        else:
            return False
        if math.isnan(margin):
            return False
        self._pool.add(
            features, margin, trust * weight * size_weight(outline.stature * outline.scale)
        )
        self._decide()
        return True

    def look_again(self) -> None:
        """Ask for a few more silhouettes, as of someone who has turned or come much nearer."""
        if self._model.manifest.pooling:
            self._wanted_weight = max(self._wanted_weight, self._pool.weight + FRESH_WEIGHT)
            self.settled = False

    def add_steps(self, recorder: WalkRecorder, view: int | None, *, final: bool = False) -> None:
        """Score the present walk's GEI, at `view` if that is known."""
        steps = recorder.steps
        # One step hardly changes a long walk's GEI, so those are scored once a cycle.
        if steps == self._steps or (steps >= LONG_STEPS and steps % 2 and not final):
            return
        self.energy = np.empty(SHAPE, np.float32)
        recorder.read_energy(self._energy_threshold, self.energy)
        self._steps, self.cycles = steps, (self._earlier_steps + steps) / 2
        # Beside settled silhouettes, a GEI is scored only when its steps have doubled.
        if self.settled and self._pool.weight and steps.bit_count() > 1:
            return
        # A straight walk's angle settles early, and estimating it is half a prediction's cost.
        if view is None and steps > SETTLED_STEPS and steps % SETTLED_STEPS:
            view = self.walk_view
        latest = self._model.predict(self.energy, view, heading=recorder.heading)
        self._walk_p, self.walk_view = latest.p_female, latest.view
        if self._scored_steps:
            weight = 0 if latest.p_female is None else steps
            total = self._scored_sum + weight * (latest.p_female or 0)
            latest = self._model.manifest.decide(total / (self._scored_steps + weight), latest.view)
        self._gait = latest
        self._decide()

    def end_walk(self) -> None:
        if self._walk_p is not None:
            self._scored_steps += self._steps
            self._scored_sum += self._steps * self._walk_p
        self._earlier_steps += self._steps
        self._steps, self._walk_p = 0, None

    def close(self) -> None:
        """No more evidence will come, so there is nothing to wait for."""
        self._decide(final=True)

    def _decide(self, *, final: bool = False) -> None:
        pooling, pool, gait = self._model.manifest.pooling, self._pool, self._gait
        if not (pooling and pool.weight):
            self.estimate = gait
            return
        odds = pooling.odds(pool, gait.p_female if gait else None)
        estimate = pooling.decide(pool, odds, self.walk_view)
        if estimate.gender not in ("unknown", self._said):
            first = 0 if final else FIRST_CAUTION / pool.weight
            if abs(odds) < (first if self._said == "unknown" else REVERSAL):
                estimate = estimate._replace(gender="unknown", reason="unsure")
            else:
                self._said = estimate.gender
        self.estimate = estimate
        is_clear = pool.weight * odds * odds >= CLEAR or pool.weight >= MOST_WEIGHT
        self.settled = is_clear and pool.weight >= self._wanted_weight


def _trust(quality: float) -> float:
    return min((quality - USELESS) / (FLAWLESS - USELESS), 1)
