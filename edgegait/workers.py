"""Sharing work among the cores, with results in order and bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

AHEAD_PER_THREAD = 4


def cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    *,
    wait: bool = True,
) -> Iterator[Iterator[Result]]:
    """Like `map`, on threads that keep a few items ahead of the reader.

    Leaving the block drops the items that have not begun, and waits for those that have.
    Without `wait` they are abandoned, so that Ctrl-C is prompt however long one takes.
    """
    threads = threads or cores()
    pool = ThreadPool(threads)
    submitted = (pool.apply_async(work, (item,)) for item in items)

    def results() -> Iterator[Result]:
        pending = deque(islice(submitted, AHEAD_PER_THREAD * threads))
        while pending:
            yield pending.popleft().get()
            pending.extend(islice(submitted, 1))

    try:
        yield results()
    finally:
        pool.terminate()
        if wait:
            pool.join()
