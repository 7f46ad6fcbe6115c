"""The latest value of each retained topic."""

import threading


class Retained:
    """Topics below the prefix, and which of them the broker has yet to get. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: dict[str, str] = {}
        self._changed: dict[str, str] = {}

    def set(self, topic: str, payload: str) -> None:
        with self._lock:
            if self._values.get(topic) != payload:
                self._values[topic] = self._changed[topic] = payload

    def take_changed(self) -> dict[str, str]:
        with self._lock:
            changed, self._changed = self._changed, {}
            return changed

    def repeat(self) -> None:
        """Send every topic again, for a broker that may have forgotten them."""
        with self._lock:
            self._changed = dict(self._values)
