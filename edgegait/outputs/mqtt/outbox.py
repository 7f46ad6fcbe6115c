"""What waits to be published."""

import itertools
import threading
from collections import Counter, deque
from typing import NamedTuple

# A full outbox gives up the first of these kinds that it holds.
KINDS = ("update", "new", "end")
CAPACITY = 10_000


class Message(NamedTuple):
    order: int
    kind: str
    topic: str
    payload: str


class Outbox:
    """A bounded queue of events, and the latest value of each retained topic. Thread-safe."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.lost: Counter[str] = Counter(dict.fromkeys(KINDS, 0))
        self._capacity = capacity
        self._lock = threading.Lock()
        self._order = itertools.count()
        self._events: dict[str, deque[Message]] = {kind: deque() for kind in KINDS}
        self._states: dict[str, str] = {}
        self._changed: dict[str, str] = {}

    def __len__(self) -> int:
        return sum(map(len, self._events.values()))

    def add_event(self, kind: str, topic: str, payload: str) -> None:
        with self._lock:
            self._events[kind].append(Message(next(self._order), kind, topic, payload))
            self._shed()

    def take_event(self) -> Message | None:
        """The oldest event."""
        with self._lock:
            waiting = [queue for queue in self._events.values() if queue]
            return min(waiting, key=lambda queue: queue[0].order).popleft() if waiting else None

    def put_back(self, messages: list[Message]) -> None:
        """Return events that were taken and never acknowledged."""
        with self._lock:
            for message in sorted(messages, reverse=True):
                self._events[message.kind].appendleft(message)
            self._shed()

    def set_state(self, topic: str, payload: str) -> None:
        with self._lock:
            if self._states.get(topic) != payload:
                self._states[topic] = self._changed[topic] = payload

    def take_states(self) -> dict[str, str]:
        """The retained topics that changed since the last call."""
        with self._lock:
            changed, self._changed = self._changed, {}
            return changed

    def repeat_states(self) -> None:
        """Send every retained topic again, for a broker that may have forgotten them."""
        with self._lock:
            self._changed = dict(self._states)

    def _shed(self) -> None:
        while len(self) > self._capacity:
            kind = next(kind for kind in KINDS if self._events[kind])
            self._events[kind].popleft()
            self.lost[kind] += 1
