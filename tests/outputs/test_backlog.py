from hypothesis import given
from hypothesis import strategies as st

from edgegait.outputs.backlog import KINDS, Backlog


@given(st.lists(st.sampled_from(KINDS), max_size=60), st.integers(1, 20), st.integers(0, 5))
def test_the_backlog_keeps_order_gives_up_ends_last_and_counts_its_losses(kinds, capacity, taken):
    backlog = Backlog(capacity)
    for number, kind in enumerate(kinds):
        backlog.add(kind, number)
    backlog.put_back([entry for _ in range(taken) if (entry := backlog.take())])
    kept = [entry.item for entry in iter(backlog.take, None)]
    assert kept == sorted(kept)
    assert len(kept) == min(capacity, len(kinds)) == len(kinds) - backlog.lost.total()
    assert backlog.lost["end"] == max(0, kinds.count("end") - capacity)
