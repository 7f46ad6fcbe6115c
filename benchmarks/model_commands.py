"""Time train, evaluate and compile as a user runs them, each once and from an empty cache.

    python benchmarks/model_commands.py [--only evaluate,train,compile]

The data are simulated people at four angles. training.py times the full size of OU-MVLP.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from commands import EDGEGAIT, compare

VIEWS = "0,45,90,135"
SHIPPED = Path(__file__).resolve().parents[1] / "models" / "default.model"


def people(folder, count):
    data = folder / f"people-{count}"
    if not data.exists():
        command = [*EDGEGAIT, "simulate", data, "--people", str(count), "--views", VIEWS]
        subprocess.run([*command, "--repeats", "1"], check=True, capture_output=True)
    return data


def evaluate(folder):
    for count in (10, 2500):
        yield f"evaluate, {4 * count:,} GEIs", ["evaluate", people(folder, count)]


def train(folder):
    for count in (10, 500):
        command = ["train", people(folder, count), "-o", folder / "new.model"]
        yield f"train, {4 * count:,} GEIs", command


def compile_default(folder):
    command = ["compile", SHIPPED, "-o", folder / "new.so"]
    yield "compile, default model", command
    yield "  --target aarch64", [*command, "--target", "aarch64"]


def main():
    parts = {"evaluate": evaluate, "train": train, "compile": compile_default}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default=",".join(parts))
    chosen = parser.parse_args().only.split(",")
    with tempfile.TemporaryDirectory() as folder:
        for part in chosen:
            for name, arguments in parts[part](Path(folder)):
                os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(dir=folder)
                compare({name: [*EDGEGAIT, *arguments]}, repeats=1)


if __name__ == "__main__":
    main()
