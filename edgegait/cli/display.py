"""A run as a person sees it: a line for each answer, progress, and a closing summary."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from edgegait.cli.terminal import console
from edgegait.events import ADVICE, Estimate, Event, Gender
from edgegait.outputs.base import Camera, Output

if TYPE_CHECKING:
    from edgegait.sources import Source

STYLES: dict[Gender, str] = {"female": "bold dark_orange", "male": "bold cyan", "unknown": "dim"}


def details(answer: Estimate | Event) -> str:
    """What stands after the gender: the probability, the angle and any reason."""
    parts = []
    if answer.p_female is not None:
        parts.append(f"p_female {answer.p_female:.2f}")
        if answer.view is not None:
            parts.append(f"view {answer.view:3d}")
    if answer.reason:
        parts.append(ADVICE[answer.reason][0])
    return "  ".join(parts)


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


class AnswerLines:
    """Prints each greeting and last answer, and from a live source each change of answer."""

    def __init__(self) -> None:
        self._shown: dict[tuple[str, int], Gender] = {}

    def __call__(self, camera: Camera, event: Event) -> None:
        key = (camera.name, event.track)
        if event.type == "end":
            self._shown.pop(key, None)
            self._print(event, "left" if camera.live else "")
        elif event.greet:
            self._shown[key] = event.gender
            self._print(event, f"greet at {event.distance:.1f} m")
        elif camera.live and event.gender != self._shown.get(key):
            self._shown[key] = event.gender
            self._print(event, "came" if event.type == "new" else "here")

    def _print(self, event: Event, state: str) -> None:
        from rich.text import Text

        if event.wall_time is None:
            when = f"{event.time:7.1f} s"
        else:
            when = f"{datetime.fromtimestamp(event.wall_time):%H:%M:%S}"
        who = " ".join(filter(None, (event.camera, f"track {event.track:<3d}", state)))
        line = Text.assemble((when, "dim"), f"  {who}")
        if event.type != "new":
            line.append(f"  {event.gender:<7}", STYLES[event.gender]).append(f"  {details(event)}")
        console().print(line, soft_wrap=True)


class ProgressLine(Output):
    """Feeds the `update` of `terminal.progress`."""

    def __init__(self, update: Callable[..., None], sources: Sequence["Source"]) -> None:
        self._update, self._sources = update, sources
        self._cameras: Sequence[Camera] = ()

    def open(self, cameras: Sequence[Camera]) -> None:
        self._cameras = cameras

    def on_tick(self) -> None:
        frames = sum(camera.stats.frames for camera in self._cameras)
        lengths = [source.length or 0 for source in self._sources]
        states = ", ".join(map(self._state, self._cameras))
        self._update(
            0, completed=frames, total=all(lengths) * sum(lengths) or None, description=states
        )

    def _state(self, camera: Camera) -> str:
        stats = camera.stats
        name = f"{camera.name} " if len(self._cameras) > 1 else ""
        if not stats.online:
            return name + ("offline" if stats.problem else "opening")
        if camera.live:
            return f"{name}{stats.fps:.0f} fps, {stats.latency * 1000:.1f} ms"
        return name + counted(stats.frames, "frame", "frames")


def summary(cameras: Sequence[Camera], seconds: float) -> Iterator[str]:
    """For each camera: who was seen, how fast, and what to change if most were not scored."""
    for camera in cameras:
        tally, stats = camera.pipeline.tally, camera.stats
        if not stats.frames:
            yield f"{camera.label}: no frames"
            continue
        people = counted(tally.people, "person", "people")
        genders = ", ".join(f"{tally.genders[g]} {g}" for g in STYLES if tally.genders[g])
        dropped = f", {stats.dropped:,} dropped" if camera.live else ""
        yield (
            f"{camera.label}: {people}{f' ({genders})' if genders else ''}; "
            f"{counted(stats.frames, 'frame', 'frames')} in {seconds:.1f} s, "
            f"{stats.frames / seconds:,.0f} a second{dropped}"
        )
        if advice := tally.advice():
            yield advice
