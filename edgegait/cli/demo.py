"""edgegait demo"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from edgegait.cli.network_options import network_options, network_outputs
from edgegait.cli.options import annotate_option, model_option, refuse_overwriting
from edgegait.cli.terminal import json_option, note

if TYPE_CHECKING:
    from edgegait.frame import Frame
    from edgegait.simulation import Scene

FPS = 25


@click.command("demo")
@model_option
@json_option
@annotate_option
@network_options
def command(model: str | None, as_json: bool, annotate: str | None, **network: Any) -> None:
    """Run the real pipeline on simulated walkers. It needs no camera and no file.

    With --web or --mqtt the scene plays like a camera: in real time, again and again, until
    Ctrl-C.
    """
    from edgegait.cli.supervisor import run_and_report
    from edgegait.config import Config
    from edgegait.runner import Runner
    from edgegait.simulation import demo
    from edgegait.sources import Replay, Source

    refuse_overwriting([annotate], [model])
    outputs = network_outputs(**network)
    scene = demo()
    if outputs:
        reader = Replay(_in_real_time(scene), "demo", live=True, fps=FPS)
    else:
        reader = Replay(scene.frames(FPS), "demo", fps=FPS, length=scene.frame_count(FPS))
    if annotate:
        from edgegait.outputs.annotate import AnnotatedVideo

        outputs.append(AnnotatedVideo(annotate, caption="simulated walkers"))
    runner = Runner(Source(reader), outputs, model=model, config=Config(fov=scene.camera.fov))
    note(f"The real pipeline watches {len(scene.walkers)} simulated walkers: no test of accuracy.")
    run_and_report(runner, as_json)
    if annotate:
        note(f"The video is in {annotate}")
    elif not reader.live:
        note("Next: edgegait demo --annotate demo.mp4 to watch it, or edgegait run VIDEO")


def _in_real_time(scene: "Scene") -> Iterator["Frame"]:
    from edgegait.frame import Frame

    start = time.monotonic()
    while True:
        time.sleep(1 / FPS - (time.monotonic() - start) % (1 / FPS))
        seconds = time.monotonic() - start
        picture = scene.render(seconds % scene.duration).picture
        yield Frame(picture, seconds, wall_time=time.time())
