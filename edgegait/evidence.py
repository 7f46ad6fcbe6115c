"""One track's estimate, built from its straight walks."""

from edgegait.events import Energy, Estimate, Gender, Reason
from edgegait.model import Model

# Gender, p_female, view, cycles and reason, as events and tracks hold them.
Summary = tuple[Gender, float | None, int | None, float, Reason | None]


class Evidence:
    """Each walk has its own GEI; the estimate is their mean, weighted by steps."""

    def __init__(self) -> None:
        self.estimate: Estimate | None = None
        self.summary: Summary = "unknown", None, None, 0.0, "too_brief"
        self.energy: Energy | None = None
        self.period = 0.0
        self.steps = 0
        self._walk_p: float | None = None
        self._earlier_steps = self._scored_steps = 0
        self._scored_sum = 0.0

    def add_step(self, model: Model, latest: Estimate, steps: int) -> None:
        """Take the model's answer for the current walk, now `steps` long."""
        self.steps, self._walk_p = steps, latest.p_female
        if self._scored_steps:
            weight = 0 if latest.p_female is None else steps
            total = self._scored_sum + weight * (latest.p_female or 0)
            latest = model.manifest.decide(total / (self._scored_steps + weight), latest.view)
        self.estimate = gender, p_female, view, reason = latest
        self.summary = gender, p_female, view, (self._earlier_steps + steps) / 2, reason

    def end_walk(self) -> None:
        if self._walk_p is not None:
            self._scored_steps += self.steps
            self._scored_sum += self.steps * self._walk_p
        self._earlier_steps += self.steps
        self.steps, self._walk_p = 0, None
