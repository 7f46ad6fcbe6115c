"""Building a model's C into a library, for this machine or another, and checking the result."""

import gzip
import io
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from scipy.special import expit

from edgegait.errors import ModelError
from edgegait.extras import require
from edgegait.model.boosters import Floats, TrainedModel, margins
from edgegait.model.c_source import generate
from edgegait.model.library import open_library
from edgegait.model.trees import splits
from edgegait.workers import parallel_map

# Higher levels take longer to compile and run no faster. No flag ties the code to one CPU model.
FLAGS = ["-O1", "-g0", "-fPIC", "-fvisibility=hidden"]
# The forests call nothing, so one library suits every C library.
LINK_FLAGS = ["-shared", "-nostdlib", "-s"]
TOLERANCE = 1e-5

MAKEFILE = f"""\
# Run make, then: edgegait run SOURCE --model model.so
CFLAGS = {" ".join(FLAGS)}

model.so: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) {" ".join(LINK_FLAGS)} -o $@ $^
"""


def runs_here(target: str | None) -> bool:
    return target in (None, platform.machine())


def compile_model(model: TrainedModel, target: str | None = None) -> bytes:
    """The library for a CPU (by default this one), checked against XGBoost if it runs here."""
    compiler = _compiler(target)
    sources = generate(model)
    with tempfile.TemporaryDirectory() as folder:

        def build(name: str) -> str:
            Path(folder, name).write_text(sources[name])
            _run([*compiler, *FLAGS, "-c", name, "-o", f"{name}.o"], folder)
            return f"{name}.o"

        with parallel_map(build, sources) as objects:
            _run([*compiler, *LINK_FLAGS, "-o", "model.so", *objects], folder)
        library = Path(folder, "model.so").read_bytes()
    if runs_here(target):
        difference = largest_difference(model, library)
        if not difference <= TOLERANCE:
            raise ModelError(f"the compiled model differs from XGBoost by {difference:.2g}")
    return library


def source_package(model: TrainedModel, folder: str) -> bytes:
    """A .tar.gz of the model's C and a Makefile. The same model always gives the same bytes."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in (generate(model) | {"Makefile": MAKEFILE}).items():
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(packed.getvalue(), mtime=0)


def probes(model: TrainedModel, count: int = 256) -> Floats:
    """Features that sit on the forests' splits, or one float to either side."""
    rng = np.random.default_rng(0)
    table = np.zeros((count, model.manifest.longest_row), np.float32)
    every = [split for forest in model.forests for split in splits(forest)]
    features, thresholds = np.array(every).reshape(-1, 2).T
    for feature in np.unique(features):
        table[:, int(feature)] = rng.choice(thresholds[features == feature], count)
    nudged = np.nextafter(table, rng.choice(np.array([-np.inf, np.inf], np.float32), table.shape))
    return np.where(rng.random(table.shape) < 0.5, table, nudged)


def largest_difference(model: TrainedModel, library: bytes) -> float:
    """How far any compiled forest's probability strays from XGBoost's."""
    features = probes(model)
    loaded = open_library(library, "the compiled model")
    ours = [loaded.margins(row) for row in features]
    theirs = np.column_stack([margins(forest, features) for forest in model.forests])
    return float(np.abs(expit(ours) - expit(theirs)).max())


def _compiler(target: str | None) -> list[str]:
    native = shlex.split(os.environ.get("CC") or "cc")
    if runs_here(target) and shutil.which(native[0]):
        return native
    require("cross", "ziglang")
    triple = f"{target or platform.machine()}-linux-gnu.2.28"
    return [sys.executable, "-m", "ziglang", "cc", "-target", triple]


def _run(command: list[str], folder: str) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode:
        cause = next(iter(result.stderr.splitlines()), f"exit status {result.returncode}")
        raise ModelError(f"the C compiler failed: {cause}")
