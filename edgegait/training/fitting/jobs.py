"""Sharing independent, seeded jobs among the cores."""

import os
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
Progress = Callable[[int, int], None]
# Each job holds its own table of features.
MAX_DEFAULT_THREADS = 8


def run_jobs(
    jobs: Sequence[Callable[[np.random.Generator], Result]],
    seed: int,
    threads: int | None,
    progress: Progress | None,
) -> list[Result]:
    """Each job gets its own generator, so the results do not depend on `threads`."""
    seeds = np.random.SeedSequence(seed).spawn(len(jobs))
    results: list[Result] = []
    # This pool's threads are daemons, so Ctrl-C does not wait for a forest to finish.
    with ThreadPool(threads or min(os.cpu_count() or 1, MAX_DEFAULT_THREADS)) as pool:
        for result in pool.imap(
            lambda index: jobs[index](np.random.default_rng(seeds[index])), range(len(jobs))
        ):
            results.append(result)
            if progress:
                progress(len(results), len(jobs))
    return results
