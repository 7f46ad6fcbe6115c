"""What commands share for talking to a terminal or a pipe. rich loads only where it draws."""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TextIO

import click

from edgegait.redaction import redact

if TYPE_CHECKING:
    from rich.console import Console

_typed: list[str] = []

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON lines, as when piped."
)


def wants_json(as_json: bool) -> bool:
    """Whether standard output is for a program rather than a person."""
    return as_json or not sys.stdout.isatty()


def print_json(values: Mapping[str, object]) -> None:
    """Print one JSON line at once."""
    sys.stdout.write(json.dumps(values) + "\n")
    sys.stdout.flush()


def printable(text: str) -> str:
    """One line with no control characters, which a file's name could send to the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


def conceal(arguments: Iterable[str]) -> None:
    """Keep what may be secret in these arguments out of every note."""
    _typed[:] = arguments


def note(message: str) -> None:
    """Print one line on standard error, with no password in it."""
    try:
        print(printable(redact(message, _typed)), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)  # a run is worth more than its messages


def discard(stream: TextIO) -> None:
    """Silence a stream that has failed: Python flushes it at exit, and would fail again."""
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@cache
def console() -> "Console":
    """The rich console on standard output. Strings are plain text: style with rich.text.Text."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """Print a small table for a person."""
    from rich import box
    from rich.table import Table

    table = Table(title=title, box=box.SIMPLE_HEAD, title_justify="left", pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else printable(str(cell)) for cell in row))
    console().print(table)


@contextmanager
def progress(
    description: str, total: float | None = None, *, streams_json: bool = False
) -> Iterator[Callable[..., None]]:
    """Show a bar if standard error is a terminal.

    Yields `update(advance=1, **changes)`; `changes` may set completed, total or description.
    With `streams_json` there is a bar only if those lines go to a file: printed here, or by the
    next program in a pipe, they would run into it.
    """
    if not sys.stderr.isatty() or (
        streams_json and not stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    ):
        yield lambda advance=1, **changes: None
        return

    from rich import progress as bars
    from rich.console import Console

    # On one terminal, the bar makes room only for what its own console prints.
    screen = console() if sys.stdout.isatty() else Console(stderr=True, markup=False)
    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=screen,
        transient=True,
        refresh_per_second=5,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(description), total=total)
        yield lambda advance=1, **changes: bar.update(task, advance=advance, **changes)
