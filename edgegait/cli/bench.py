"""edgegait bench"""

import json
import logging
from contextlib import ExitStack

import click

from edgegait.cli.options import model_option, numbers, refuse_overwriting
from edgegait.cli.terminal import (
    console,
    json_option,
    print_json,
    print_table,
    printable,
    progress,
    wants_json,
)
from edgegait.errors import InputError
from edgegait.files import atomic_path

MIN_SIDE, MAX_SIDE = 64, 4096
PARTS = ("loop", "peers", "pace", "run")


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@model_option
@click.option(
    "--size",
    "sizes",
    multiple=True,
    **numbers("WxH", "640x480"),
    help="Scale to this size; may be repeated. Only the loop is timed at more than the first.",
)
@click.option(
    "--people",
    "crowds",
    multiple=True,
    type=click.IntRange(0, 200),
    help="Simulate this many walkers; may be repeated.  [default: 0, 1 and 8]",
)
@click.option(
    "--frames",
    type=click.IntRange(20, 100_000),
    help="Frames of each clip.  [default: 210 simulated, or up to 600 of a SOURCE]",
)
@click.option("--fps", type=float, help="The frame rate of SOURCE, as for run.")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(PARTS, case_sensitive=False),
    help="Time this part; may be repeated.",
)
@click.option(
    "--contrib",
    metavar="PYTHON",
    help="Also time CNT, in this Python with opencv-contrib-python-headless.",
)
@click.option("-o", "--output", metavar="FILE.json", help="Save the result.")
@click.option("--plot", metavar="FILE.png", help="Draw the result.")
@click.option(
    "--compare", nargs=2, metavar="FIRST SECOND", help="Set two saved results side by side."
)
@json_option
def command(
    sources: tuple[str, ...],
    model: str | None,
    sizes: tuple[tuple[int, int], ...],
    crowds: tuple[int, ...],
    frames: int | None,
    fps: float | None,
    only: tuple[str, ...],
    contrib: str | None,
    output: str | None,
    plot: str | None,
    compare: tuple[str, str] | None,
    as_json: bool,
) -> None:
    """Time the pipeline on this machine, beside stock OpenCV.

    A SOURCE is anything that run takes; several are timed one by one and overall. With none, it
    times simulated walkers at four sizes. The parts are the loop by stage, peers back to back,
    the same at a camera's pace, and the start-up and memory of run.
    """
    if compare and (sources or model or sizes or crowds or frames or fps or only or contrib):
        raise click.UsageError("--compare times nothing: it takes only --plot, --output and --json")
    if fps and not sources:
        raise click.UsageError("--fps needs a SOURCE")
    if sources and (crowds or "run" in only):
        raise click.UsageError("--people and --only run are for simulated walkers: give no SOURCE")
    for width, height in sizes:
        if (
            width % 2
            or height % 2
            or min(width, height) < MIN_SIDE
            or max(width, height) > MAX_SIDE
        ):
            raise InputError(
                f"a size's sides must be even and {MIN_SIDE} to {MAX_SIDE}, not {width}x{height}"
            )
    if plot and not plot.lower().endswith(".png"):
        raise InputError(f"the plot is a PNG picture: name it NAME.png, not {plot}")
    refuse_overwriting([output, plot], [*sources, model, *(compare or ())])

    from edgegait.bench import plot as plots
    from edgegait.bench import results, tables

    # The files are claimed first, so that a wrong path does not cost a run.
    with ExitStack() as stack:
        saved, drawn = (path and stack.enter_context(atomic_path(path)) for path in (output, plot))
        if compare:
            result = results.compare(*map(results.load, compare))
            heading = [f"{side}: {result[side]}" for side in ("first", "second")]
            shown, charts = tables.of_comparison(result), plots.of_comparison(result)
        else:
            from edgegait.bench import suite

            _warn_once(stack)
            with progress("Starting") as update:
                result = suite.run(
                    sources,
                    parts=only or [part for part in PARTS if part != "run" or not sources],
                    model=str(model or "default"),
                    sizes=list(dict.fromkeys(sizes)),
                    crowds=list(set(crowds)),
                    frames=frames,
                    fps=fps,
                    contrib=contrib,
                    update=update,
                )
            heading = list(tables.heading(result))
            shown, charts = tables.of_result(result), plots.of_result(result)
        if saved:
            saved.write_text(json.dumps(result, indent=1) + "\n")
        if drawn:
            drawn.write_bytes(plots.as_png(charts))

    if wants_json(as_json):
        print_json(result)
        return
    console().print("\n".join(map(printable, heading)), end="\n\n")
    for table in shown:
        print_table(*table)


def _warn_once(stack: ExitStack) -> None:
    """A clip is read several times and by several pipelines, which all meet the same faults."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    for handler in logging.root.handlers:
        handler.addFilter(is_new)
        stack.callback(handler.removeFilter, is_new)
