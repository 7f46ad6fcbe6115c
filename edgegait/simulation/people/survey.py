"""The regressions in `ansur2.json`, derived again from the survey's table.

python -m edgegait.simulation.people.survey ansur2.csv
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from edgegait.files import atomic_path
from edgegait.simulation.people.ansur import COLUMNS, STATISTICS

CREDIT = "Derived from the 2012 Anthropometric Survey of U.S. Army Personnel (ANSUR II)"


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


if __name__ == "__main__":
    with atomic_path(STATISTICS) as partial:
        partial.write_text(json.dumps(derive(Path(sys.argv[1]))) + "\n", encoding="utf-8")
