import pytest
from made_up import volunteers

from edgegait.training.datasets import load, stamps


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
    before = load(volunteers(tmp_path / "walks", people=1)).samples.rows
    file.write_bytes(b"new")
    assert set(before).isdisjoint(load(tmp_path / "walks").samples.rows) == counts
