"""`edgegait collect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edgegait.cli.options import (
    config_options,
    model_option,
    pixel_aspect_option,
    source_options,
    take_configs,
)
from edgegait.cli.terminal import console, json_option, note, print_json, printable, wants_json
from edgegait.errors import InputError

if TYPE_CHECKING:
    from edgegait.events import Walk


@click.command()
@click.argument("source")
@click.option("--person", required=True, metavar="NAME", help="A name or code for the volunteer.")
@click.option("--gender", required=True, metavar="female|male", help="As the volunteer gives it.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to add to.",
)
@click.option("--condition", default="", help="A word to score by, such as normal, bag or coat.")
@click.option("--in-company", is_flag=True, help="Also keep walks made while others walk in view.")
@model_option
@source_options
@pixel_aspect_option
@config_options
@json_option
def command(
    source: str,
    person: str,
    gender: str,
    output: Path,
    condition: str,
    in_company: bool,
    model: str | None,
    fps: float | None,
    size: tuple[int, int] | None,
    pixel_aspect: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Record one volunteer's walks from SOURCE, for `edgegait train DIR --base default`.

    No camera picture is kept, but GEIs and silhouettes are biometric data: ask first.
    Stop with Ctrl-C.
    """
    from edgegait.cli.supervisor import stopped_by_signals
    from edgegait.runner import Runner
    from edgegait.training.datasets.collector import Collector

    def on_saved(path: Path, walk: "Walk") -> None:
        if wants_json(as_json):
            print_json({"path": str(path), "view": walk.view, "cycles": round(walk.cycles, 2)})
        else:
            angle = "" if walk.view is None else f" at {walk.view}°"
            console().print(printable(f"{path}: {walk.cycles:.1f} cycles{angle}"))

    config = take_configs(options, ["camera"])["camera"]
    collector = Collector(
        output,
        person,
        gender,
        view=config.view,
        condition=condition,
        in_company=in_company,
        on_saved=on_saved,
    )
    runner = Runner(
        source,
        [collector],
        model=model,
        config=config,
        fps=fps,
        size=size,
        pixel_aspect=pixel_aspect,
        on_walk=collector.on_walk,
    )
    if runner.cameras[0].live:
        note(f"Recording {person}: walk past the camera, alone. Ctrl-C stops.")
    with stopped_by_signals(runner):
        runner.run()
    if collector.passed_over:
        note(
            f"Walks not kept, since someone else was walking in view: {collector.passed_over}. "
            "--in-company keeps them."
        )
    if not collector.saved:
        advice = runner.cameras[0].pipeline.tally.advice()
        raise InputError(f"no walk was saved: {advice or 'the volunteer must walk alone'}")
    note(f"Walks added to {collector.table}: {collector.saved}")
