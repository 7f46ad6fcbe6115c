"""A function of this package in another process, which answers one message at a time."""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import edgegait
from edgegait.errors import EdgegaitError

# Appended, so that another environment's own OpenCV comes first.
_START = "import sys; sys.path.append(sys.argv[1]); from {} import serve; serve(*sys.argv[2:])"


class Child:
    """Runs `serve(*arguments)` of `module` in `python`. Use it as a context manager."""

    def __init__(self, module: str, *arguments: str, python: str = sys.executable) -> None:
        self._python = python
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        root = str(Path(edgegait.__file__).parents[1])
        self._process = subprocess.Popen(
            [python, "-P", "-c", _START.format(module), root, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
        )

    def ask(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(message, self._process.stdin, protocol=5)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self._errors.seek(0)
            lines = self._errors.read().strip().splitlines() or ["it gave no answer"]
            raise EdgegaitError(f"timing in {self._python} failed: {lines[-1]}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(BrokenPipeError), self._errors, self._process:
            self._process.kill()


def messages() -> Iterator[Any]:
    """In the child: what the parent asks."""
    with suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def answer(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()
