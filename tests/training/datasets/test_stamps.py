import pytest
from made_up import volunteers

from edgegait.training.datasets import load, stamps
from edgegait.training.datasets.energy_cache import EnergyCache


@pytest.mark.parametrize(
    ("changed", "counts"),
    [
        ("pipeline.py", True),
        ("_native/tracker.abi3.so", True),
        ("people/weights/cutter.onnx", True),
        ("training/datasets/extraction.py", True),
        ("people/__pycache__/finder.pyc", False),
        ("cli/run.py", False),
    ],
)
def test_geis_are_made_again_when_the_front_end_changes(tmp_path, monkeypatch, changed, counts):
    monkeypatch.setattr(stamps, "PACKAGE", tmp_path / "edgegait")
    file = stamps.PACKAGE / changed
    file.parent.mkdir(parents=True)
    file.write_bytes(b"old")
    walks = volunteers(tmp_path / "walks", people=1)

    def cached_rows():
        paths = set(load(walks).samples.source)
        records = EnergyCache(walks / ".edgegait-cache").records(paths)
        return {row for record in records.values() for row in record.rows}

    before = cached_rows()
    file.write_bytes(b"new")
    assert len(before) == 6
    assert before.isdisjoint(cached_rows()) == counts
