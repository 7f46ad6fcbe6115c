"""Compiles the shipped models' generated C into the wheel. setup.py calls this."""

import tarfile
from pathlib import Path

from setuptools import Extension

FOLDER = Path(__file__).parent


def data_files() -> list[Path]:
    """The `.model` files, which go beside the libraries."""
    return sorted(FOLDER.glob("*.model"))


def extensions(build_dir: str | Path) -> list[Extension]:
    """One plain C library per shipped model, with its sources unpacked under `build_dir`."""
    return [
        Extension(
            f"edgegait._models.{model.stem}",
            _unpack(model.with_suffix(".tar.gz"), Path(build_dir, model.stem)),
            extra_compile_args=["-O1", "-g0", "-fvisibility=hidden"],
            py_limited_api=True,
        )
        for model in data_files()
    ]


def _unpack(package: Path, folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    sources = []
    with tarfile.open(package) as archive:
        for member in archive:
            if member.name.endswith(".c"):
                source = folder / Path(member.name).name
                code = archive.extractfile(member).read()
                # An unchanged file keeps its date, so that it is not compiled again.
                if not source.exists() or source.read_bytes() != code:
                    source.write_bytes(code)
                sources.append(str(source))
    return sources
