"""Sharing independent, seeded jobs among the cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from edgegait.training.progress import Progress, no_progress
from edgegait.workers import cores, parallel_map

Result = TypeVar("Result")
# Each job holds its own table of features.
MAX_DEFAULT_THREADS = 8


def run_jobs(
    jobs: Sequence[Callable[[np.random.Generator], Result]],
    seed: int,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> list[Result]:
    """Each job gets its own generator, so the results do not depend on `threads`."""
    seeds = np.random.SeedSequence(seed).spawn(len(jobs))

    def run(index: int) -> Result:
        return jobs[index](np.random.default_rng(seeds[index]))

    results: list[Result] = []
    threads = threads or min(cores(), MAX_DEFAULT_THREADS)
    with parallel_map(run, range(len(jobs)), threads, wait=False) as finished:
        progress("Training", 0, len(jobs))
        for result in finished:
            results.append(result)
            progress("Training", len(results), len(jobs))
    return results
