"""One track's estimate, built from its straight walks."""

import numpy as np

from edgegait._native.gait import WalkRecorder
from edgegait.energy import SHAPE
from edgegait.events import Energy, Estimate
from edgegait.model import Model
from edgegait.people.cutter import Outline

SETTLED_STEPS = 4
LONG_STEPS = 8


class Evidence:
    """Each walk has its own GEI; the estimate is their mean, weighted by steps.

    Once it is `settled`, more silhouettes would not change the answer, and none are cut.
    """

    def __init__(self, model: Model, energy_threshold: float) -> None:
        self.estimate: Estimate | None = None
        self.settled = False
        self.cycles = 0.0
        self.energy: Energy | None = None
        self.walk_view: int | None = None
        self._model, self._energy_threshold = model, energy_threshold
        self._walk_p: float | None = None
        self._steps = self._earlier_steps = self._scored_steps = 0
        self._scored_sum = 0.0

    def add_outline(
        self, outline: Outline, seconds: float, view: int | None, heading: float | None
    ) -> bool:
        """Take one cut. Returns whether it was scored, which a model of GEIs alone never does."""
        return False

    def add_steps(self, recorder: WalkRecorder, view: int | None, *, final: bool = False) -> None:
        """Score the present walk's GEI, at `view` if that is known."""
        steps = recorder.steps
        # One step hardly changes a long walk's GEI, so those are scored once a cycle.
        if steps == self._steps or (steps >= LONG_STEPS and steps % 2 and not final):
            return
        self.energy = np.empty(SHAPE, np.float32)
        recorder.read_energy(self._energy_threshold, self.energy)
        # A straight walk's angle settles early, and estimating it is half a prediction's cost.
        if view is None and steps > SETTLED_STEPS and steps % SETTLED_STEPS:
            view = self.walk_view
        latest = self._model.predict(self.energy, view, heading=recorder.heading)
        self._steps, self._walk_p, self.walk_view = steps, latest.p_female, latest.view
        if self._scored_steps:
            weight = 0 if latest.p_female is None else steps
            total = self._scored_sum + weight * (latest.p_female or 0)
            latest = self._model.manifest.decide(total / (self._scored_steps + weight), latest.view)
        self.estimate, self.cycles = latest, (self._earlier_steps + steps) / 2

    def end_walk(self) -> None:
        if self._walk_p is not None:
            self._scored_steps += self._steps
            self._scored_sum += self._steps * self._walk_p
        self._earlier_steps += self._steps
        self._steps, self._walk_p = 0, None
