"""Saved results, and two of them side by side."""

import json
import math
from pathlib import Path
from typing import Any

from edgegait.errors import InputError

Result = dict[str, Any]

VERSION = 2
MAX_BYTES = 8 << 20


def load(path: str) -> Result:
    with Path(path).open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of 8 MB for a result")
    foreign = f"{path} is not a result of edgegait bench"
    try:
        result: Result = json.loads(content)
        if result["version"] <= VERSION:
            machine_name(result), figures(result)
            return result
    except (ValueError, RecursionError) as error:
        raise InputError(f"{foreign}: {error}") from error
    except KeyError as error:
        raise InputError(f"{foreign}: it has no {error}") from error
    except (TypeError, AttributeError) as error:
        raise InputError(f"{foreign}: a value has the wrong type") from error
    raise InputError(f"{path} has format version {result['version']}: upgrade edgegait")


def machine_name(result: Result) -> str:
    machine = result["machine"]
    return f"{machine['cpu']}, {machine['architecture']}, {machine['kernels']} kernels"


def case_name(loop: dict[str, Any]) -> str:
    return f"{loop['size']}, {loop['clip'].removeprefix('simulated, ')}"


def figures(result: Result) -> dict[tuple[str, str], float]:
    """The costs that a comparison shows, by measure and case. Less is better in each."""
    found: dict[tuple[str, str], float] = {}
    for loop in result["loops"]:
        costs = {"CPU a frame, ms": loop["cpu_ms"], "99th percentile, ms": loop["wall_ms"]["p99"]}
        if result["version"] == 1:
            costs["median latency, ms"] = loop["live"]["latency_ms"]["median"]
            costs["cold start, ms"] = loop["live"]["cold_start_ms"]
            costs["peak memory, MB"] = loop["live"]["peak_mb"]
        else:
            costs["worst frame's CPU, ms"] = loop["worst_cpu_ms"]
        found |= {(measure, case_name(loop)): value for measure, value in costs.items()}
    for row in result.get("runs", ()):
        found["start-up of run, ms", str(row["on"])] = row["start_ms"]
        found["peak memory of run, MB", str(row["on"])] = row["peak_mb"]
    for row in result["peers"]:
        for side in ("ours", "peer"):
            found[f"CPU, ms: {row['on']}", str(row[side])] = row[f"{side}_ms"]
    for (measure, case), value in found.items():
        if type(value) not in (int, float) or not 0 < value < math.inf:
            raise ValueError(f"{measure} of {case} is {value!r}")
    return found


def compare(first: Result, second: Result) -> Result:
    """Every figure of either. `ratio` is above 1 where the second costs less."""
    left, right = figures(first), figures(second)
    if not left.keys() & right.keys():
        raise InputError("the results have nothing in common: time the same clip at the same size")
    rows = [
        {
            "measure": key[0],
            "case": key[1],
            "first": left.get(key),
            "second": right.get(key),
            "ratio": round(left[key] / right[key], 3) if key in left and key in right else None,
        }
        for key in left | right
    ]
    measures = list(dict.fromkeys(row["measure"] for row in rows))
    rows.sort(key=lambda row: measures.index(row["measure"]))
    return {"first": _origin(first), "second": _origin(second), "figures": rows}


def _origin(result: Result) -> str:
    """Version 1 was timed in longer turns, which lower the cost of a short loop."""
    return machine_name(result) + (", turns of 200 frames" if result["version"] == 1 else "")
