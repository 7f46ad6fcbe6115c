"""Statistics of adult bodies, derived from ANSUR II (US Army, 2012; public domain).

For each sex, the logarithm of each measurement is regressed on those of stature and body mass
index, so that bodies can be drawn for people who are shorter, slimmer or heavier than soldiers.
`survey.py` derives them.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from edgegait.simulation.arrays import Floats

STATISTICS = Path(__file__).with_name("ansur2.json")

# Our name for each measurement, and its column in the survey.
COLUMNS = {
    "neck_height": "cervicaleheight",
    "shoulder_height": "acromialheight",
    "chest_height": "chestheight",
    "rib_height": "tenthribheight",
    "waist_height": "waistheightomphalion",
    "hip_height": "trochanterionheight",
    "crotch_height": "crotchheight",
    "knee_height": "lateralfemoralepicondyleheight",
    "ankle_height": "lateralmalleolusheight",
    "head_length": "headlength",
    "head_breadth": "headbreadth",
    "crown_length": "tragiontopofhead",
    "face_length": "mentonsellionlength",
    "neck_girth": "neckcircumference",
    "shoulder_breadth": "bideltoidbreadth",
    "chest_breadth": "chestbreadth",
    "chest_depth": "chestdepth",
    "waist_breadth": "waistbreadth",
    "waist_depth": "waistdepth",
    "hip_breadth": "hipbreadth",
    "hip_depth": "buttockdepth",
    "thigh_girth": "thighcircumference",
    "knee_girth": "lowerthighcircumference",
    "calf_girth": "calfcircumference",
    "ankle_girth": "anklecircumference",
    "foot_length": "footlength",
    "foot_breadth": "footbreadthhorizontal",
    "upper_arm_length": "acromionradialelength",
    "forearm_length": "radialestylionlength",
    "hand_length": "handlength",
    "arm_girth": "bicepscircumferenceflexed",
    "forearm_girth": "forearmcircumferenceflexed",
    "wrist_girth": "wristcircumference",
}


@cache
def _regression(sex: str) -> tuple[Floats, Floats]:
    fitted = json.loads(STATISTICS.read_text(encoding="utf-8"))[sex]
    return np.array(fitted["slopes"]), np.array(fitted["scatter"])


def measurements(
    sex: str, stature: float, bmi: float, rng: np.random.Generator
) -> dict[str, float]:
    """Draw the measurements, in metres, of one person of this stature and body mass index."""
    slopes, scatter = _regression(sex)
    typical = np.array([1, np.log(stature), np.log(bmi)]) @ slopes
    sizes = np.exp(typical + scatter @ rng.standard_normal(len(COLUMNS)))
    return dict(zip(COLUMNS, sizes.tolist(), strict=True))
