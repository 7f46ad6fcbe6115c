"""edgegait report"""

import gc
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edgegait.cli.options import model_option, refuse_overwriting
from edgegait.cli.terminal import note, progress
from edgegait.errors import InputError

if TYPE_CHECKING:
    from edgegait.visits.spelling import Order

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("report")
@click.argument("files", metavar="FILE.csv...", nargs=-1, required=True, type=_FILE)
@click.option("-o", "--output", type=_FILE, default="report.html", show_default=True)
@click.option("--csv", type=_FILE, help="Where the hourly table goes.  [default: beside the page]")
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"], case_sensitive=False),
    help="How to read a date such as 1/4/2026, where a spreadsheet has left it in doubt.",
)
@model_option
def command(
    files: tuple[Path, ...],
    output: Path,
    csv: Path | None,
    dates: "Order | None",
    model: str | None,
) -> None:
    """Make a page and a table from the files of `edgegait run --visits`.

    They give visitors by hour and day, crossings, time in each zone, and the share of women with
    an interval that allows for the unknowns and for the errors of --model.
    """
    from edgegait.files import atomic_path
    from edgegait.model import Model
    from edgegait.visits import hourly, report
    from edgegait.visits.counts import Counts
    from edgegait.visits.rows import model_mark
    from edgegait.visits.share import FAULTLESS, Accuracy

    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"cannot write {output}: its name must end in .html")
    table = csv or output.with_suffix(".csv")
    # visits.html is a natural name for the report of visits.csv.
    if not csv and not hourly.may_replace(table):
        table = output.with_name(f"{output.stem}-hourly.csv")
    refuse_overwriting(map(str, (output, table)), [*map(str, files), model])
    if not hourly.may_replace(table):
        raise InputError(f"{table} holds another table: name a new file with --csv")

    # Searching a million rows for cycles, of which they have none, would take a third longer.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    judge, counts = Model.load(model), Counts()
    with progress("reading", len(files)) as advance:
        for path in files:
            counts.read(path, dates)
            advance()
    if not counts.slots:
        raise InputError(
            next(iter(counts.problems), f"{', '.join(map(str, files))}: no visits yet")
        )
    accuracy = Accuracy.of(judge.manifest.scores) or FAULTLESS
    warnings = report.warnings(counts, accuracy, model_mark(judge))
    with atomic_path(output) as partial:
        partial.write_text(report.page(counts, accuracy, warnings), "utf-8", "replace")
        hourly.write_hourly(table, counts, accuracy)
    for warning in warnings:
        note(f"edgegait: {warning}")
    note(f"Visitors: {counts.models.total():,}. The page is {output}, and the table {table}")
