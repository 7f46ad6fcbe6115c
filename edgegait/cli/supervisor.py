"""Running the loop from a command: signals, progress and the summary."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import click

from edgegait.cli.display import AnswerLines, ProgressLine, summary
from edgegait.cli.terminal import console, note, printable, progress, wants_json
from edgegait.outputs.file_output import FileOutput
from edgegait.outputs.jsonl import JsonLines
from edgegait.runner import Runner

TERMINATE_SECONDS = 1.8


@contextmanager
def stopped_by_signals(runner: Runner) -> Iterator[list[int]]:
    """Ctrl-C, SIGTERM and a hang-up stop `runner` in good order. Yields the signals received."""
    received: list[int] = []
    # A reader that has stopped reading our output would hold the exit up for ever.
    last_resort = threading.Timer(TERMINATE_SECONDS, os._exit, [1])
    last_resort.daemon = True
    saves_files = any(isinstance(output, FileOutput) for output in runner.outputs)

    def stop(number: int, frame: FrameType | None) -> None:
        runner.stop()
        received.append(number)
        if number == signal.SIGINT and received.count(number) > 1:
            raise KeyboardInterrupt
        if number == signal.SIGTERM and received.count(number) == 1 and not saves_files:
            last_resort.start()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield received
    finally:
        last_resort.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def run_and_report(runner: Runner, as_json: bool) -> None:
    """Run to the end or to a signal, printing events and then the summary."""
    for_program = wants_json(as_json)
    lengths = [source.length or 0 for source in runner.sources]
    runner.outputs.append(JsonLines(sys.stdout) if for_program else AnswerLines())
    with (
        stopped_by_signals(runner) as signals,
        progress(
            "opening", sum(lengths) if all(lengths) else None, streams_json=for_program
        ) as update,
    ):
        runner.outputs.append(ProgressLine(update))
        start = time.perf_counter()
        runner.run()
        seconds = time.perf_counter() - start
    for line in summary(runner.cameras, seconds):
        if for_program:
            note(line)
        else:
            console().print(printable(line), soft_wrap=True)
    # A signal is how a live run ends; a file's run was cut short.
    if signals and not any(camera.live for camera in runner.cameras):
        raise click.exceptions.Exit(128 + signals[0])
