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


@click.command()
@click.argument("source", required=False)
@model_option
@click.option(
    "--size",
    "sizes",
    multiple=True,
    **numbers("WxH", "640x480"),
    help="Scale to this size; may be repeated. Peers run at the first.",
)
@click.option(
    "--frames",
    type=click.IntRange(20, 100_000),
    help="Frames of each clip.  [default: 210 simulated, or up to 1000 of SOURCE]",
)
@click.option("--fps", type=float, help="The frame rate of SOURCE, as for run.")
@click.option(
    "--only", type=click.Choice(["loop", "peers"], case_sensitive=False), help="Time one part."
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
    source: str | None,
    model: str | None,
    sizes: tuple[tuple[int, int], ...],
    frames: int | None,
    fps: float | None,
    only: str | None,
    contrib: str | None,
    output: str | None,
    plot: str | None,
    compare: tuple[str, str] | None,
    as_json: bool,
) -> None:
    """Time the pipeline on this machine, beside stock OpenCV and other peers.

    With no SOURCE, it times 0, 1 and 8 simulated walkers at four sizes. SOURCE is anything that
    run takes. Decoding is never timed.
    """
    if compare and (source or model or sizes or frames or fps or only or contrib):
        raise click.UsageError("--compare times nothing: it takes only --plot, --output and --json")
    if fps and not source:
        raise click.UsageError("--fps needs a SOURCE")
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
    refuse_overwriting([output, plot], [source, model, *(compare or ())])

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
                    source,
                    model=str(model or "default"),
                    sizes=list(dict.fromkeys(sizes)),
                    frames=frames,
                    fps=fps,
                    only=only,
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
    for reason in result.get("skipped", ()):
        console().print(f"Not timed: {reason}")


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
