"""The `edgegait` command: finds a subcommand, and turns every failure into one line."""

import atexit
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from edgegait.cli.terminal import conceal, discard, note
from edgegait.errors import EdgegaitError

# The summaries stand here so that --help imports no command.
COMMANDS = {
    "demo": "Watch simulated walkers go through the real pipeline.",
    "run": "Estimate each walker in a video, folder, stream or camera.",
    "report": "Make a page of visitors by hour, crossings and zones.",
    "predict": "Estimate from GEI pictures or folders of silhouettes.",
    "collect": "Record a volunteer's walks as GEIs, to adapt a model.",
    "train": "Train a model on labelled GEIs or silhouettes.",
    "evaluate": "Score a model on labelled data.",
    "compile": "Compile a model for this machine or a Raspberry Pi.",
    "simulate": "Make footage or data sets of simulated walkers.",
    "bench": "Time the pipeline on this machine.",
    "doctor": "Check the CPU, cameras, model and installation.",
}
# NumPy would start a thread for each core, which spins while these commands need the core.
_WITHOUT_BLAS = ("demo", "run", "report", "predict", "bench")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in _WITHOUT_BLAS:
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        command: click.Command = importlib.import_module(f"edgegait.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="edgegait", message="edgegait %(version)s")
def group() -> None:
    """Gender estimates from gait, on the device. Start with: edgegait demo"""


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"edgegait: {record.getMessage()}")


def _dispatch(arguments: Sequence[str]) -> int:
    try:
        with group.make_context("edgegait", list(arguments) or ["--help"]) as context:
            group.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    finally:
        sys.stdout.flush()
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, click.UsageError) and error.ctx:
        return f"{error.format_message()} (see {error.ctx.command_path} --help)"
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, EdgegaitError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"unexpected {type(error).__name__}: {error} (EDGEGAIT_DEBUG=1 shows where)"


def _fill_closed_streams() -> None:
    """Else the next file opened would take a closed stream's number, and get its text."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", errors="replace", closefd=False)  # noqa: SIM115


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run one command and exit with its status."""
    _fill_closed_streams()
    # Python would search all the libraries for garbage as it exits: a fifth of a short run.
    atexit.register(gc.freeze)
    arguments = sys.argv[1:] if arguments is None else arguments
    conceal(arguments)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(8192 * 8192))
    handler = _NoteHandler()
    logging.root.addHandler(handler)
    logging.getLogger("picamera2").setLevel(logging.CRITICAL)  # it logs what it also raises
    try:
        status = _dispatch(arguments)
    except (KeyboardInterrupt, click.Abort):
        status = 128 + signal.SIGINT
    except BrokenPipeError:
        discard(sys.stdout)
        status = 0
    except Exception as error:
        if os.environ.get("EDGEGAIT_DEBUG"):
            raise
        note(f"edgegait: error: {_describe(error)}")
        status = error.exit_code if isinstance(error, click.ClickException) else 1
        try:
            sys.stdout.flush()
        except OSError:
            discard(sys.stdout)
    finally:
        logging.root.removeHandler(handler)
    sys.exit(status)
