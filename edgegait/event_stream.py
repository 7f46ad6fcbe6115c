"""Events for asyncio programs."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import suppress

from edgegait.config import Config
from edgegait.events import Event
from edgegait.model import Model
from edgegait.outputs.base import Camera, Output
from edgegait.runner import Runner, Sources
from edgegait.sources import StartTime

MAX_WAITING_EVENTS = 1024


class _Handover(Output):
    """Passes events to a loop. When that falls behind, the cameras wait and no event is lost."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.queue: asyncio.Queue[Event | Exception | None] = asyncio.Queue()
        self.room = threading.Semaphore(MAX_WAITING_EVENTS)
        self.abandoned = False

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        for event in events:
            while not self.room.acquire(timeout=0.1):
                if self.abandoned:
                    return
            self.send(event)

    def send(self, item: Event | Exception | None) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.queue.put_nowait, item)


async def watch(
    sources: Sources,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    config: Config | Mapping[str, Config] | None = None,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    pixel_aspect: float | None = None,
    start: StartTime = None,
    realtime: bool = False,
) -> AsyncGenerator[Event, None]:
    """Yield the events of one or more sources: `async for event in watch("picamera")`.

    The work runs on other threads, and ends when the iterator is closed or cancelled. The
    arguments are those of `Runner`.
    """
    handover = _Handover()
    runner = await asyncio.to_thread(
        Runner,
        sources,
        [handover],
        model=model,
        config=config,
        fps=fps,
        size=size,
        pixel_aspect=pixel_aspect,
        start=start,
        realtime=realtime,
    )

    def work() -> None:
        try:
            runner.run()
            handover.send(None)
        except Exception as error:
            handover.send(error)

    # A pool's thread would be held for as long as the camera runs, and be waited for at exit.
    threading.Thread(target=work, name="edgegait watch", daemon=True).start()
    try:
        while isinstance(item := await handover.queue.get(), Event):
            handover.room.release()
            yield item
    except BaseException:
        handover.abandoned = True
        runner.stop()
        while isinstance(await handover.queue.get(), Event):
            pass
        raise
    if item is not None:
        raise item
