"""edgegait simulate: a data set or a video of simulated walkers."""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from edgegait.cli.options import numbers
from edgegait.cli.terminal import json_option, print_json, printable, progress, wants_json
from edgegait.errors import InputError

if TYPE_CHECKING:
    from edgegait.simulation import Scene
    from edgegait.simulation.viewpoint import Mounting

_VIDEO_FORMATS = {".mp4": "mp4", ".mkv": "matroska", ".mov": "mov", ".avi": "avi"}
_DATASET_OPTIONS = ("layout", "silhouettes", "repeats", "clean", "jobs")
_VIDEO_OPTIONS = ("size", "fps", "seconds")


def _angles(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    words = re.split(r"[\s,;]+", text.strip(" ,;[]()"))
    if not all(word.isdecimal() and int(word) < 360 for word in words):
        raise click.BadParameter(f"{text!r} is not a list of angles from 0 to 359, such as 0,45,90")
    return [int(word) for word in words]


@click.command("simulate")
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--people", type=click.IntRange(1), help="How many.  [default: 100 in a data set]")
@click.option(
    "--views",
    "--view",
    metavar="A,B,...",
    callback=_angles,
    help="Angles: 0 faces the camera, 90 walks left.  [default: the paper's 14]",
)
@click.option(
    "--condition",
    type=click.Choice(["normal", "bag", "coat"], case_sensitive=False),
    help="What everyone wears or carries.  [default: a mixture]",
)
@click.option("--camera-height", type=float, metavar="M", help="Metres above the floor.")
@click.option("--camera-tilt", type=float, metavar="DEG", help="Degrees below level.")
@click.option("--seed", type=click.IntRange(0, 10**9), default=0, help="Chooses the people.")
@click.option(
    "--layout",
    type=click.Choice(["plain", "ou-mvlp"], case_sensitive=False),
    default="plain",
    show_default=True,
    help="How a data set's files are named and labelled.",
)
@click.option("--silhouettes", is_flag=True, help="Write each walk's masks in place of its GEI.")
@click.option(
    "--repeats",
    type=click.IntRange(1, 100),
    help="Walks by each person at each angle.  [default: 1, or 2 for ou-mvlp]",
)
@click.option("--clean", is_flag=True, help="Leave out the faults of background subtraction.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Processes.  [default: one a core]")
@click.option("--size", **numbers("WxH", "640x480"), default="960x540", help="A video's size.")
@click.option("--fps", type=click.IntRange(1, 240), default=25, help="A video's frame rate.")
@click.option("--seconds", type=float, help="A video's length.")
@json_option
def command(
    output: Path,
    camera_height: float | None,
    camera_tilt: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Write simulated walkers as a labelled data set, or as a video.

    OUTPUT is a new folder, or a file that ends in .mp4, .mkv, .mov or .avi. A video shows the
    demo's scene, a crowd of --people, or one person crossing at --view.
    """
    from edgegait.simulation.viewpoint import Mounting

    # Being told to stop clears unfinished files away, as Ctrl-C does.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, earlier))
    mounting = Mounting(camera_height, camera_tilt)
    if output.suffix.lower() in _VIDEO_FORMATS:
        _drop(options, _DATASET_OPTIONS, "a data set, not a video")
        fps = options.pop("fps")
        scene = _scene(mounting, **options)
        _write_video(output, scene, fps)
        counts = {"people": len(scene.walkers), "frames": scene.frame_count(fps)}
    else:
        videos = ", ".join(_VIDEO_FORMATS)
        if re.fullmatch(r"\.[A-Za-z]\w{1,3}", output.suffix) and not output.is_dir():
            raise InputError(f"cannot write {output}: name a folder, or a video ({videos})")
        _drop(options, _VIDEO_OPTIONS, f"a video ({videos}), not a data set")
        counts = _write_dataset(output, mounting, **options)
    if wants_json(as_json):
        print_json({"path": str(output), **counts})
    else:
        summary = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
        click.echo(printable(f"Wrote {output} (simulated {summary})"))


def _drop(options: dict[str, Any], names: Sequence[str], purpose: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"--{name} is for {purpose}")
        del options[name]


def _write_dataset(
    folder: Path,
    mounting: "Mounting",
    people: int | None,
    views: list[int] | None,
    repeats: int | None,
    jobs: int | None,
    **options: Any,
) -> dict[str, int]:
    from edgegait.simulation.dataset import OU_MVLP_VIEWS, Plan, write_dataset

    repeats = repeats or (2 if options["layout"] == "ou-mvlp" else 1)
    plan = Plan(people or 100, views or OU_MVLP_VIEWS, repeats, mounting=mounting, **options)
    with progress("Simulating", plan.people) as update:
        write_dataset(folder, plan, jobs=jobs or os.cpu_count() or 1, progress=update)
    return {"people": plan.people, "walks": plan.walks}


def _scene(
    mounting: "Mounting",
    people: int | None,
    views: list[int] | None,
    condition: str | None,
    seed: int,
    size: tuple[int, int],
    seconds: float | None,
) -> "Scene":
    from edgegait.simulation import Person, crossing, crowd, demo

    if size[0] % 2 or size[1] % 2:
        raise InputError(f"a video's sides must be even, not {size[0]}x{size[1]}")
    if seconds is not None and not 0 < seconds <= 86_400:
        raise InputError(f"--seconds must be above 0 and at most 86400, not {seconds:g}")
    camera = mounting.camera()
    if views:
        if len(views) > 1 or people not in (None, 1):
            raise InputError("in a video, --view is the one angle at which one person crosses")
        person = Person.random(seed, condition=condition or "normal")
        scene = crossing(views[0], size=size, camera=camera, person=person, seed=seed)
    elif condition:
        raise InputError("in a video, --condition needs --view")
    elif people:
        scene = crowd(people, size, camera=camera, seed=seed)
    else:
        scene = demo(size, camera=camera, seed=seed)
    scene.duration = seconds or scene.duration
    return scene


def _write_video(path: Path, scene: "Scene", fps: int) -> None:
    from edgegait.simulation.video import write_video

    with progress("Simulating", scene.frame_count(fps)) as update:
        write_video(path, _VIDEO_FORMATS[path.suffix.lower()], scene, fps, update)
