"""How much less often a live camera's networks run, on a board that cannot keep up."""

# Shares of the time spent on frames: above the first the work is eased, below the second restored.
BUSY, IDLE = 0.8, 0.6
# Past this, people would move too far between looks to be followed.
MOST_EASE = 2.5
PERIOD_SECONDS = 0.5


class Pacing:
    def __init__(self, now: float) -> None:
        self._ease, self._since, self._busy = 1.0, now, 0.0

    def ease_after(self, began: float, now: float) -> float:
        """Take the times between which a frame was worked on."""
        self._busy += now - began
        if now - self._since >= PERIOD_SECONDS:
            load = self._busy / (now - self._since)
            change = 1.25 if load > BUSY else 0.92 if load < IDLE else 1
            self._ease = min(max(self._ease * change, 1), MOST_EASE)
            self._since, self._busy = now, 0
        return self._ease
