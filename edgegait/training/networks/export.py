"""A trained network as the two files that ncnn reads."""

import subprocess
import tempfile
from pathlib import Path

import pnnx
import torch
from torch import nn

from edgegait.files import atomic_path


def export(network: nn.Module, shape: tuple[int, int, int], stem: Path) -> None:
    """Write STEM.param and STEM.bin, with the weights in half floats."""
    example = torch.zeros(1, *shape)
    with tempfile.TemporaryDirectory() as folder:
        traced = Path(folder, "network.onnx")
        torch.onnx.export(network.eval(), (example,), traced, dynamo=False)
        subprocess.run([pnnx.EXEC_PATH, traced.name], cwd=folder, capture_output=True, check=True)
        for suffix in (".param", ".bin"):
            with atomic_path(stem.with_suffix(suffix)) as partial:
                partial.write_bytes(traced.with_suffix(f".ncnn{suffix}").read_bytes())
