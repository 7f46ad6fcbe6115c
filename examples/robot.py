"""A robot that greets each walker once, aloud.

sudo apt install espeak-ng
python examples/robot.py picamera      # or 0, an rtsp:// URL or a video file
"""

import shutil
import subprocess
import sys
from collections.abc import Iterable

import edgegait
from edgegait.errors import EdgegaitError
from edgegait.events import Event

# An estimate can be wrong, so no greeting tells people what they are.
GREETINGS = {
    "female": "Hello! Womenswear is on the first floor, and menswear on the second.",
    "male": "Hello! Menswear is on the second floor, and womenswear on the first.",
    "unknown": "Hello, and welcome!",
}
PATIENCE_SECONDS = 3.0  # how long to wait for an estimate before a neutral greeting


class Robot:
    """Speaks in the background, so that the camera never waits for it."""

    def __init__(self) -> None:
        self._waiting_since: dict[int, float] = {}
        self._latest: dict[int, Event] = {}
        self._speech: subprocess.Popen[bytes] | None = None

    def notice(self, events: Iterable[Event], seconds: float) -> None:
        """Take one frame's events, and greet someone who is still here if it is their turn."""
        for event in events:
            self._latest[event.track] = event
            if event.type == "new":
                self._waiting_since[event.track] = event.time
            elif event.type == "end":
                self._waiting_since.pop(event.track, None)
                del self._latest[event.track]
        if self._speech and self._speech.poll() is None:
            return
        for track, since in self._waiting_since.items():
            gender = self._latest[track].gender
            if gender != "unknown" or seconds - since >= PATIENCE_SECONDS:
                del self._waiting_since[track]
                print(GREETINGS[gender], flush=True)
                self._speech = subprocess.Popen(["espeak-ng", GREETINGS[gender]])
                return

    def finish(self) -> None:
        if self._speech:
            self._speech.wait()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not shutil.which("espeak-ng"):
        sys.exit("espeak-ng is not installed: sudo apt install espeak-ng")
    robot = Robot()
    try:
        pipeline = edgegait.Pipeline()
        for frame in edgegait.open_source(sys.argv[1]):
            robot.notice(pipeline.process(frame), frame.seconds)
    except EdgegaitError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
    finally:
        robot.finish()


if __name__ == "__main__":
    main()
