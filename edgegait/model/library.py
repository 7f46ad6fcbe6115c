"""Finding and opening compiled models."""

import os
import platform
import struct
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from edgegait._native.model import Library, memory_file
from edgegait.errors import ModelError

SHIPPED = ("default", "open", "simulated")
SHIPPED_FOLDER = Path(__file__).parents[1] / "_models"
MAX_BYTES = 1 << 30

ELF_MAGIC = b"\x7fELF"
ZIP_MAGIC = b"PK\x03\x04"
_ELF_MACHINES = {3: "i386", 40: "32-bit ARM", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
# The machine, the offset of the section table, and its entries' size and count.
_ELF_HEADER = struct.Struct("<18xH20xQ10xHH")


def read_model_file(path: str | os.PathLike[str]) -> bytes:
    """The whole of a `.model` or `.so` file."""
    try:
        with open(path, "rb") as file:
            start = file.read(4)
            if start not in (ELF_MAGIC, ZIP_MAGIC):
                raise ModelError(f"{path} is not an edgegait model")
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise ModelError(f"{path} is over the limit of 1 GB for a model")
            return start + file.read()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error


def open_shipped(name: str) -> Library:
    for suffix in EXTENSION_SUFFIXES:
        path = SHIPPED_FOLDER / f"{name}{suffix}"
        if path.exists():
            return Library(os.fsencode(path), f"the {name} model")
    raise ModelError(f"the {name} model is missing from this install: reinstall edgegait")


def open_library(content: bytes, name: str) -> Library:
    """Load a private copy, so that replacing the file neither harms it nor is overlooked."""
    if len(content) < _ELF_HEADER.size:
        raise ModelError(f"{name} is truncated")
    machine, sections, entry_size, entries = _ELF_HEADER.unpack_from(content)
    built_for, here = _ELF_MACHINES.get(machine, "another CPU"), platform.machine()
    if built_for != here:
        raise ModelError(
            f"{name} was compiled for {built_for}, and this CPU is {here}: "
            f"run edgegait compile NAME.model --target {here} -o NAME.so"
        )
    if len(content) < sections + entry_size * entries:
        raise ModelError(f"{name} is truncated")
    # The loader knows a library by its path, so the descriptor stays open while it is loaded.
    descriptor = memory_file()
    with open(descriptor, "wb", closefd=False) as copy:
        copy.write(content)
    return Library(f"/proc/self/fd/{descriptor}".encode(), name, descriptor)
