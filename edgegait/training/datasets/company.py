"""Telling a volunteer's walks from those that could be a passer-by's."""

from collections.abc import Iterable

from edgegait.events import Event


class Company:
    """Follows one camera's events, to know which tracks were walking at the same time."""

    def __init__(self) -> None:
        self._walking: set[int] = set()
        self._accompanied: set[int] = set()

    def watch(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.type == "end":
                self._walking.discard(event.track)
            elif event.cycles:
                self._walking.add(event.track)
                if len(self._walking) > 1:
                    self._accompanied |= self._walking

    def alone(self, track: int) -> bool:
        return track not in self._accompanied and self._walking <= {track}
