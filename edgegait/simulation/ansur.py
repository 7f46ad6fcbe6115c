"""Statistics of adult bodies, derived from ANSUR II (US Army, 2012; public domain).

For each sex, the logarithm of each measurement is regressed on those of stature and body mass
index, so that bodies can be drawn for people who are shorter, slimmer or heavier than soldiers.
To derive `ansur2.json` again: `python benchmarks/derive_body_statistics.py ansur2.csv`.
"""

import csv
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from edgegait.simulation.camera import Floats

STATISTICS = Path(__file__).with_name("ansur2.json")
CREDIT = "Derived from the 2012 Anthropometric Survey of U.S. Army Personnel (ANSUR II)"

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


def derive(survey: Path) -> dict[str, Any]:
    """Fit the survey's CSV file, whose lengths are in mm and weights in tenths of a kg."""
    with survey.open(newline="", encoding="latin-1") as file:
        rows = list(csv.DictReader(file))
    columns = ["stature", "weightkg", *COLUMNS.values()]
    statistics: dict[str, Any] = {"credit": CREDIT, "measurements": list(COLUMNS)}
    for sex in ("female", "male"):
        table = np.array(
            [[float(row[name]) for name in columns] for row in rows if row["Gender"].lower() == sex]
        )
        stature, weight = table[:, 0] / 1000, table[:, 1] / 10
        sizes = np.log(table[:, 2:] / 1000)
        causes = np.stack([np.ones(len(table)), np.log(stature), np.log(weight / stature**2)], 1)
        slopes = np.linalg.lstsq(causes, sizes, rcond=None)[0]
        scatter = np.linalg.cholesky(np.cov((sizes - causes @ slopes).T))
        statistics[sex] = {
            "people": len(table),
            "slopes": slopes.round(5).tolist(),
            "scatter": scatter.round(5).tolist(),
        }
    return statistics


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
