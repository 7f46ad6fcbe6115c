"""The recent events, which every listener reads at its own pace."""

import asyncio
import itertools
import json
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Sequence

from edgegait.events import Event

HISTORY = 2000
KEEPALIVE_SECONDS = 10.0


class Feed:
    """Cameras add events from their threads; `follow` runs on the server's loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._lock = threading.Lock()
        self._recent: deque[Event] = deque(maxlen=HISTORY)
        self._present: dict[tuple[str, int], Event] = {}
        # Counting from the clock keeps an id from an earlier run out of this run's range.
        self._last_id = time.time_ns() // 1000
        self._listeners: set[asyncio.Event] = set()
        self.ended = False

    def add(self, camera: str, events: Sequence[Event]) -> None:
        with self._lock:
            self._recent.extend(events)
            self._last_id += len(events)
            for event in events:
                self._present[camera, event.track] = event
                if event.type == "end":
                    del self._present[camera, event.track]
        if self._listeners:
            self._loop.call_soon_threadsafe(self._wake)

    def present(self, camera: str) -> int:
        with self._lock:
            return sum(name == camera for name, _ in self._present)

    def end(self) -> None:
        """Let each listener finish once it has read everything."""
        self.ended = True
        self._wake()

    async def follow(self, last_id: int) -> AsyncGenerator[str, None]:
        """Server-sent events after `last_id`; or, if those are gone, from who is here now."""
        news = asyncio.Event()
        self._listeners.add(news)
        try:
            yield "retry: 1000\n\n"
            while True:
                news.clear()
                last_id, text = self._since(last_id)
                if text:
                    yield text
                elif self.ended:
                    return
                else:
                    try:
                        await asyncio.wait_for(news.wait(), KEEPALIVE_SECONDS)
                    except TimeoutError:
                        yield ":\n\n"
        finally:
            self._listeners.discard(news)

    def _since(self, last_id: int) -> tuple[int, str]:
        with self._lock:
            newest = self._last_id
            resumes = 0 <= newest - last_id <= len(self._recent)
            if resumes:
                # A few at a time, because encoding holds the GIL that the cameras need.
                start = len(self._recent) - (newest - last_id)
                events = list(itertools.islice(self._recent, start, start + 20))
            else:
                events = list(self._present.values())
        if resumes:
            return last_id + len(events), "".join(
                f"id: {number}\ndata: {json.dumps(event.to_dict())}\n\n"
                for number, event in enumerate(events, last_id + 1)
            )
        present = {"type": "present", "tracks": [event.to_dict() for event in events]}
        return newest, f"id: {newest}\nevent: present\ndata: {json.dumps(present)}\n\n"

    def _wake(self) -> None:
        for news in self._listeners:
            news.set()
