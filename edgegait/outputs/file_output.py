"""What outputs that write one file share."""

import logging
import os
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edgegait.errors import EdgegaitError, InputError
from edgegait.files import nameless_path
from edgegait.frame import Frame
from edgegait.outputs.base import Camera, Output

logger = logging.getLogger(__name__)

Write = Callable[[], object]


class _Discard(Exception):
    pass


class FileOutput(Output, ABC):
    """Writes on a thread of its own. The file appears when the run ends.

    An older one stays if there was no frame, a write failed, or a recording's run was aborted.
    A recording waits for the writing; a camera's frames are left out while it is behind.
    """

    max_waiting: int

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.closed = threading.Event()
        self.left_out = 0
        self._stack = ExitStack()
        self._waiting: deque[Future[object]] = deque()
        self._frames = 0
        self._failed = False

    @abstractmethod
    def begin(self, partial: Path, stack: ExitStack) -> None:
        """Open `partial`, and put what finishes it on `stack`."""

    @abstractmethod
    def prepare(self, camera: Camera, frame: Frame, number: int) -> Write | None:
        """Copy what a frame adds, and return what writes it. `number` counts from 1."""

    def open(self, cameras: Sequence[Camera]) -> None:
        if len(cameras) > 1:
            raise InputError(f"{self.path} can hold one camera, not {len(cameras)}")
        self._camera = cameras[0]
        with ExitStack() as stack:
            self.begin(stack.enter_context(nameless_path(self.path)), stack)
            self._writer = stack.enter_context(ThreadPoolExecutor(1, "edgegait writer"))
            self._stack = stack.pop_all()

    def on_frame(self, camera: Camera, frame: Frame) -> None:
        self._frames += 1
        try:
            self._collect(down_to=self.max_waiting - (not camera.live))
            if len(self._waiting) >= self.max_waiting:
                self.left_out += 1
            elif write := self.prepare(camera, frame, self._frames):
                self._waiting.append(self._writer.submit(write))
        except Exception:
            self._failed = True
            with self._naming_the_file():
                raise

    def close(self) -> None:
        try:
            with self._naming_the_file(), suppress(_Discard), self._stack:
                is_stub = self._camera.stats.aborted and not self._camera.live
                if self._failed or not self._frames or (is_stub and self.path.exists()):
                    raise _Discard
                self._collect(down_to=0)
        finally:
            self.closed.set()
        if self.left_out:
            logger.warning("%s lacks %d frames: writing fell behind", self.path, self.left_out)

    def _collect(self, down_to: int) -> None:
        """Raise the error of any write that has ended, waiting while over `down_to` are left."""
        while self._waiting and (len(self._waiting) > down_to or self._waiting[0].done()):
            self._waiting.popleft().result()

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise EdgegaitError(f"cannot write {self.path}: {error.strerror}") from error
