"""A simulated person, drawn from a seed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from edgegait.errors import InputError
from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.body import Body, random_body
from edgegait.simulation.people.figure import figure
from edgegait.simulation.people.gait import Gait, pose, random_gait, stride
from edgegait.simulation.people.outfit import Outfit, random_outfit
from edgegait.simulation.people.solids import Solid

GENDERS = ("female", "male")


@dataclass(frozen=True)
class Person:
    gender: str
    body: Body
    gait: Gait
    outfit: Outfit
    seed: int

    @classmethod
    def random(cls, seed: int, gender: str | None = None, condition: str = "normal") -> Self:
        """The same seed gives the same person in each condition: normal, bag or coat.

        Unless `gender` is given, even seeds are women and odd seeds men.
        """
        gender = gender or GENDERS[seed % 2]
        if gender not in GENDERS:
            raise InputError(f"the gender must be female or male, not {gender!r}")
        rng = np.random.default_rng(seed)
        body = random_body(gender, rng)
        gait = random_gait(gender, body, rng)
        habit, side = rng.random(), int(rng.integers(2))
        outfit = random_outfit(gender, condition, rng)
        if outfit.bag == "hand":
            gait = _holding(gait, outfit.bag_side, swing=4, bias=-2, bend=6)
        elif outfit.bag == "shoulder" and habit < 0.4:
            gait = _holding(gait, outfit.bag_side, swing=2, bias=-10, bend=30 + 200 * habit)
        elif habit < 0.05:  # hands in pockets
            for arm in (0, 1):
                gait = _holding(gait, arm, swing=2, bias=-16, bend=40 + 400 * habit)
            gait = replace(gait, arms_across=35, forearms_out=-14)
        elif habit < 0.09:  # looking at a phone
            gait = replace(_holding(gait, side, swing=1, bias=3, bend=95), nod=gait.nod + 16)
        return cls(gender, body, gait, outfit, seed)

    @cached_property
    def solid(self) -> Solid:
        rng = np.random.default_rng([self.seed, 4])
        return figure(self.body, self.gait, self.outfit).rumpled(0.0025, rng)

    @cached_property
    def stride(self) -> float:
        """Metres per gait cycle."""
        return stride(self.body, self.gait)

    @property
    def speed(self) -> float:
        """The pace that this person chooses, in metres per second."""
        return self.stride / self.gait.period

    def ellipsoids(self, phases: Floats, effort: float = 1.0) -> Floats:
        """The posed solid (phases, E, 3, 4), in the body's own axes."""
        posed = self.solid.posed(pose(self.body, self.gait, phases, effort))
        posed[..., 2, 3] += self.outfit.sole
        return posed


def _holding(gait: Gait, side: int, *, swing: float, bias: float, bend: float) -> Gait:
    """The gait with one arm kept nearly still."""

    def changed(pair: tuple[float, float], value: float) -> tuple[float, float]:
        return (pair[0], value) if side else (value, pair[1])

    return replace(
        gait,
        arm_swing=changed(gait.arm_swing, swing),
        arm_bias=changed(gait.arm_bias, bias),
        elbow_bend=changed(gait.elbow_bend, bend),
        elbow_swing=changed(gait.elbow_swing, 1),
    )
