import threading
from itertools import count

import pytest

from edgegait.workers import AHEAD_PER_THREAD, parallel_map


def test_results_keep_their_order_when_a_later_item_finishes_first():
    second_done = threading.Event()

    def work(item):
        assert item or second_done.wait(30)
        second_done.set()
        return item * item

    with parallel_map(work, range(50), 3) as results:
        assert list(results) == [item * item for item in range(50)]


def test_endless_items_are_taken_only_as_results_are_read():
    items = count()
    with parallel_map(str, items, 2) as results:
        assert [next(results), next(results)] == ["0", "1"]
    assert next(items) <= 2 + 2 * AHEAD_PER_THREAD


def test_an_error_reaches_the_reader_and_no_thread_outlives_the_block():
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError), parallel_map(lambda n: 1 / n, [2, 0, 1], 2) as results:
        list(results)
    assert threading.active_count() == before
