"""Events that wait for a slow reader."""

import itertools
import threading
from collections import Counter, deque
from typing import Generic, NamedTuple, TypeVar

# A full backlog gives up the first of these kinds that it holds.
KINDS = ("update", "new", "end")
CAPACITY = 10_000

Item = TypeVar("Item")


class Entry(NamedTuple, Generic[Item]):
    order: int
    kind: str
    item: Item


class Backlog(Generic[Item]):
    """A bounded queue that loses what matters least. Thread-safe."""

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.lost: Counter[str] = Counter(dict.fromkeys(KINDS, 0))
        self.capacity = capacity
        self._lock = threading.Lock()
        self._order = itertools.count()
        self._queues: dict[str, deque[Entry[Item]]] = {kind: deque() for kind in KINDS}

    def __len__(self) -> int:
        return sum(map(len, self._queues.values()))

    def add(self, kind: str, item: Item) -> None:
        with self._lock:
            self._queues[kind].append(Entry(next(self._order), kind, item))
            self._shed()

    def take(self) -> Entry[Item] | None:
        """The oldest."""
        with self._lock:
            waiting = [queue for queue in self._queues.values() if queue]
            return min(waiting, key=lambda queue: queue[0].order).popleft() if waiting else None

    def put_back(self, entries: list[Entry[Item]]) -> None:
        """Return entries that were taken and never delivered."""
        with self._lock:
            for entry in sorted(entries, reverse=True):
                self._queues[entry.kind].appendleft(entry)
            self._shed()

    def of_kind(self, kind: str) -> list[Entry[Item]]:
        with self._lock:
            return list(self._queues[kind])

    def _shed(self) -> None:
        while len(self) > self.capacity:
            kind = next(kind for kind in KINDS if self._queues[kind])
            self._queues[kind].popleft()
            self.lost[kind] += 1
