"""What outputs that write one file share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edgegait.errors import EdgegaitError, InputError
from edgegait.files import atomic_path
from edgegait.frame import Frame
from edgegait.outputs.base import Camera, Output


class _Discard(Exception):
    pass


class FileOutput(Output, ABC):
    """The file appears when the run ends. With no frame, or a failed write, an older one stays."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._stack = ExitStack()
        self._frames = 0
        self._failed = False

    @abstractmethod
    def begin(self, partial: Path, stack: ExitStack) -> None:
        """Open `partial`, and put what finishes it on `stack`."""

    @abstractmethod
    def write(self, camera: Camera, frame: Frame, number: int) -> None:
        """Add a frame; `number` counts from 1."""

    def open(self, cameras: Sequence[Camera]) -> None:
        if len(cameras) > 1:
            raise InputError(f"{self.path} can hold one camera, not {len(cameras)}")
        with ExitStack() as stack:
            self.begin(stack.enter_context(atomic_path(self.path)), stack)
            self._stack = stack.pop_all()

    def on_frame(self, camera: Camera, frame: Frame) -> None:
        self._frames += 1
        try:
            self.write(camera, frame, self._frames)
        except Exception:
            self._failed = True
            with self._naming_the_file():
                raise

    def close(self) -> None:
        with self._naming_the_file(), suppress(_Discard), self._stack:
            if self._failed or not self._frames:
                raise _Discard

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EdgegaitError(f"cannot write {self.path}: {error.strerror}") from error
