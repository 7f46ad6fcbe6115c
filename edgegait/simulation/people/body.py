"""Adult bodies: the survey's soldiers, widened toward the public."""

from dataclasses import dataclass

import numpy as np

from edgegait.simulation.people import ansur


@dataclass(frozen=True)
class Body:
    """Sizes in metres, barefoot and unclothed. Heights are from the floor."""

    stature: float
    bmi: float
    age: float
    bust: float  # how much of the chest's depth stands out from the ribcage
    lumbar_hollow: float  # how far the small of the back lies in front of the buttocks
    upper_back: float  # how far the shoulder blades stand behind the small of the back
    shoulder_slope: float  # how far the trapezius rises above its usual line
    waist_taper: float  # breadth at the lowest rib, as a share of that at the navel
    neck_height: float
    shoulder_height: float
    chest_height: float
    rib_height: float
    waist_height: float
    hip_height: float
    crotch_height: float
    knee_height: float
    ankle_height: float
    head_length: float
    head_breadth: float
    crown_length: float
    face_length: float
    neck_girth: float
    shoulder_breadth: float
    chest_breadth: float
    chest_depth: float
    waist_breadth: float
    waist_depth: float
    hip_breadth: float
    hip_depth: float
    thigh_girth: float
    knee_girth: float
    calf_girth: float
    ankle_girth: float
    foot_length: float
    foot_breadth: float
    upper_arm_length: float
    forearm_length: float
    hand_length: float
    arm_girth: float
    forearm_girth: float
    wrist_girth: float

    @property
    def head_height(self) -> float:
        return self.crown_length + 0.82 * self.face_length


@dataclass(frozen=True)
class _Group:
    """A part of the public. Pairs are for (women, men)."""

    share: float
    stature: tuple[float, float]
    bmi: tuple[float, float]
    bmi_spread: float
    ages: tuple[float, float]
    compact: float  # 1 for the shorter limbs and rounder head that are usual in East Asia


_GROUPS = (
    _Group(0.35, (1.605, 1.725), (20.3, 21.6), 0.10, (18, 35), 1.0),
    _Group(0.15, (1.56, 1.68), (22.5, 23.7), 0.13, (35, 80), 1.0),
    _Group(0.20, (1.655, 1.785), (23.0, 24.2), 0.14, (18, 40), 0.0),
    _Group(0.18, (1.62, 1.755), (27.0, 27.5), 0.17, (35, 80), 0.0),
    _Group(0.12, (1.55, 1.675), (23.5, 23.5), 0.16, (18, 70), 0.4),
)

# The change in each measurement's logarithm for one unit of a trait. These are estimates.
_COMPACT = {
    "hip_height": -0.025,
    "crotch_height": -0.04,
    "knee_height": -0.03,
    "waist_height": -0.01,
    "rib_height": -0.008,
    "upper_arm_length": -0.03,
    "forearm_length": -0.05,
    "hand_length": -0.03,
    "foot_length": -0.03,
    "head_length": -0.03,
    "head_breadth": 0.05,
    "face_length": 0.025,
    "crown_length": 0.025,
    "hip_breadth": 0.02,
    "shoulder_breadth": -0.02,
}
_UNTRAINED = {
    "shoulder_breadth": -0.02,
    "arm_girth": -0.05,
    "forearm_girth": -0.04,
    "neck_girth": -0.015,
    "chest_depth": -0.015,
    "thigh_girth": -0.02,
}
_AGED = {
    "waist_depth": 0.08,
    "waist_breadth": 0.04,
    "chest_depth": 0.04,
    "chest_height": -0.012,
    "thigh_girth": -0.05,
    "shoulder_breadth": -0.015,
}


def random_body(gender: str, rng: np.random.Generator) -> Body:
    male = int(gender == "male")
    group = _GROUPS[rng.choice(len(_GROUPS), p=[group.share for group in _GROUPS])]
    stature = group.stature[male] * (1 + 0.036 * float(np.clip(rng.normal(), -3, 3)))
    bmi = float(np.clip(group.bmi[male] * rng.lognormal(0, group.bmi_spread), 16, 42))
    age = rng.uniform(*group.ages)
    sizes = ansur.measurements(gender, stature, bmi, rng)
    # Women who enlist are further from the public, in build, than men who do.
    for changes, amount in (
        (_COMPACT, group.compact + rng.normal(0, 0.2)),
        (_UNTRAINED, rng.uniform(0, 1.3 if male else 2.4)),
        (_AGED, max(age - 30, 0) / 40),
    ):
        for name, change in changes.items():
            sizes[name] *= float(np.exp(change * amount))
    bust = rng.uniform(0, 0.04) if male else rng.uniform(0.09, 0.2) - 0.02 * group.compact
    return Body(
        stature=stature,
        bmi=bmi,
        age=age,
        bust=bust * sizes["chest_depth"],
        lumbar_hollow=rng.normal(0.034 if male else 0.044, 0.009),
        upper_back=rng.normal(0.028 if male else 0.016, 0.008),
        shoulder_slope=rng.normal(0.005 if male else -0.002, 0.006),
        waist_taper=rng.normal(0.97 if male else 0.88, 0.025),
        **sizes,
    )
