"""edgegait run"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from edgegait.cli.network_options import network_options, network_outputs
from edgegait.cli.options import (
    annotate_option,
    config_options,
    model_option,
    pixel_aspect_option,
    refuse_overwriting,
    source_options,
    split_name,
    take_configs,
    visit_options,
)
from edgegait.cli.terminal import json_option
from edgegait.errors import InputError
from edgegait.redaction import is_url

if TYPE_CHECKING:
    from edgegait.outputs.base import Output


@click.command("run")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, envvar="EDGEGAIT_SOURCE")
@model_option
@json_option
@annotate_option
@click.option("--mot", metavar="FILE", help="Write the tracks as MOTChallenge rows.")
@click.option("--visits", metavar="FILE.csv", help="Add a row for each visit, for edgegait report.")
@click.option("--start", metavar="TIME", help="When a recording began, as 2026-05-01T09:30.")
@click.option("--realtime", is_flag=True, help="Play a recording at its own speed.")
@source_options
@pixel_aspect_option
@config_options
@visit_options
@network_options
def command(
    sources: tuple[str, ...],
    model: str | None,
    as_json: bool,
    annotate: str | None,
    mot: str | None,
    visits: str | None,
    start: str | None,
    realtime: bool,
    fps: float | None,
    size: tuple[int, int] | None,
    pixel_aspect: float | None,
    **options: Any,
) -> None:
    """Count the people whom a fixed camera sees, and estimate their gender.

    SOURCE is a video file, a folder of recordings or of frames, a stream (rtsp://..., http://...),
    a USB camera's number, or picamera. Several run side by side; write NAME=SOURCE to name one.
    EDGEGAIT_SOURCE in the environment serves instead, and keeps a password out of `ps`.
    """
    from edgegait.cli.supervisor import run_and_report
    from edgegait.runner import Runner
    from edgegait.sources.clock import given_start

    cameras = _cameras(sources)
    config_files = [split_name(argument)[1] for argument in options["config_files"]]
    refuse_overwriting([annotate, mot, visits], [*cameras.values(), model, *config_files])
    configs = take_configs(options, list(cameras))
    outputs = _file_outputs(annotate, mot, visits) + network_outputs(**options)
    is_anonymous = len(sources) == 1 and split_name(sources[0])[0] is None
    runner = Runner(
        sources[0] if is_anonymous else cameras,
        outputs,
        model=model,
        config=configs,
        fps=fps,
        size=size,
        pixel_aspect=pixel_aspect,
        start=given_start(start) if start else "stated" if visits else None,
        realtime=realtime,
    )
    run_and_report(runner, as_json)


def _cameras(arguments: Sequence[str]) -> dict[str, str]:
    from edgegait.runner import default_name

    sources = [split_name(argument)[1] for argument in arguments]
    for position, source in enumerate(sources):
        is_rest_of_login = "@" in source and not is_url(source) and not os.path.exists(source)
        if is_rest_of_login and any(":" in earlier for earlier in sources[:position]):
            raise InputError("an address seems split in two: in a password, write a space as %20")
    cameras: dict[str, str] = {}
    for position, (name, source) in enumerate(map(split_name, arguments), 1):
        name = name or default_name(position, len(arguments))
        if name in cameras:
            raise InputError(f"two cameras are named {name}")
        cameras[name] = source
    return cameras


def _file_outputs(annotate: str | None, mot: str | None, visits: str | None) -> list["Output"]:
    outputs: list[Output] = []
    if annotate:
        from edgegait.outputs.annotate import AnnotatedVideo

        outputs.append(AnnotatedVideo(annotate))
    if mot:
        from edgegait.outputs.mot import MotFile

        outputs.append(MotFile(mot))
    if visits:
        from edgegait.outputs.visits_file import VisitsFile

        outputs.append(VisitsFile(visits))
    return outputs
