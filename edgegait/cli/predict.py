"""edgegait predict"""

import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from edgegait.cli.options import model_option
from edgegait.cli.terminal import console, json_option, note, printable, progress, wants_json
from edgegait.errors import InputError

if TYPE_CHECKING:
    from edgegait.events import Estimate

MAX_PATH_COLUMN = 48
MAX_CHUNK = 64
MAX_THREADS = 4

Answers = Sequence[tuple[str, "Estimate"]]


@click.command("predict")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@model_option
@click.option(
    "--view", type=click.IntRange(0, 359), help="The walking angle, if known; else it is estimated."
)
@json_option
def command(paths: tuple[str, ...], model: str | None, view: int | None, as_json: bool) -> None:
    """Estimate gender from gait energy images (GEIs) or silhouettes.

    PATH is a GEI picture, a folder of one person's silhouettes, or a folder that holds any number
    of either, at any depth. A path that cannot be used is reported, and the others are answered.
    """
    from edgegait.model import Model
    from edgegait.sources.pictures import named_errors, read_energy, read_masks
    from edgegait.sources.stored_walks import find_walks
    from edgegait.workers import cores, parallel_map

    def estimate(chunk: Sequence[str]) -> tuple[Answers, list[InputError]]:
        answers, errors = [], []
        for path in chunk:
            try:
                with named_errors(path):
                    if os.path.isdir(path):
                        answers.append((path, loaded.predict_silhouettes(read_masks(path), view)))
                    else:
                        answers.append((path, loaded.predict(read_energy(path), view)))
            except InputError as error:
                errors.append(error)
        return answers, errors

    loaded = Model.load(model)
    walks = [walk for path in paths for walk in find_walks(path)]
    width = min(max(map(len, walks)), MAX_PATH_COLUMN)
    threads = min(cores(), MAX_THREADS)
    size = max(1, min(MAX_CHUNK, len(walks) // (4 * threads)))
    chunks = (walks[start : start + size] for start in range(0, len(walks), size))
    failed = False
    with (
        progress("estimating", len(walks), streams_json=wants_json(as_json)) as update,
        parallel_map(estimate, chunks, threads) as results,
    ):
        for answers, errors in results:
            for error in errors:
                note(f"edgegait: error: {error}")
                failed = True
            if wants_json(as_json):
                _print_json(answers)
            elif answers:
                _print_lines(answers, width)
            update(len(answers) + len(errors))
    if failed:
        raise click.exceptions.Exit(1)


def _print_json(answers: Answers) -> None:
    rows = ({"path": path, **estimate._asdict()} for path, estimate in answers)
    sys.stdout.write("".join(json.dumps(row) + "\n" for row in rows))


def _print_lines(answers: Answers, width: int) -> None:
    from rich.segment import Segment, Segments

    from edgegait.cli.display import STYLES, details

    # Segments skip rich's layout, which takes longer than the estimates.
    styles = {gender: console().get_style(style) for gender, style in STYLES.items()}
    segments = []
    for path, estimate in answers:
        segments += [
            Segment(f"{printable(path):<{width}}  "),
            Segment(f"{estimate.gender:<7}", styles[estimate.gender]),
            Segment(f"  {details(estimate)}\n"),
        ]
    console().print(Segments(segments), crop=False, end="")
