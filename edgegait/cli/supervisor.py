"""Running the loop from a command: signals, progress and the summary."""

import logging
import os
import queue
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener
from types import FrameType

import click

from edgegait.cli.display import AnswerLines, ProgressLine, summary
from edgegait.cli.printer import Printer, print_event
from edgegait.cli.terminal import console, note, printable, progress, wants_json
from edgegait.outputs.file_output import FileOutput
from edgegait.runner import Runner
from edgegait.sources.reader import PassedOver

TERMINATE_SECONDS = 1.8
LAST_WORDS_SECONDS = 0.2


@contextmanager
def stopped_by_signals(runner: Runner) -> Iterator[list[int]]:
    """Ctrl-C, SIGTERM and a hang-up stop `runner` in good order. Yields the signals received."""
    received: list[int] = []
    done = threading.Event()

    def last_resort() -> None:
        """A terminal or log that has stopped reading would hold the exit up for ever."""
        done.wait(TERMINATE_SECONDS - LAST_WORDS_SECONDS)
        for output in runner.outputs:
            if isinstance(output, FileOutput):
                output.closed.wait()
        if not done.wait(LAST_WORDS_SECONDS):
            os._exit(1)

    def stop(number: int, frame: FrameType | None) -> None:
        runner.stop()
        received.append(number)
        if number == signal.SIGINT and received.count(number) > 1:
            raise KeyboardInterrupt
        if number == signal.SIGTERM and received.count(number) == 1:
            threading.Thread(target=last_resort, daemon=True).start()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield received
        done.set()  # after an error, its message has yet to be printed
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _warnings_in_background() -> Iterator[None]:
    """A camera's thread that warns must not wait for the reader of standard error."""
    records: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
    handlers = logging.root.handlers
    listener = QueueListener(records, *handlers, respect_handler_level=True)
    logging.root.handlers = [QueueHandler(records)]
    listener.start()
    try:
        yield
    finally:
        logging.root.handlers = handlers
        listener.stop()


def run_and_report(runner: Runner, as_json: bool) -> None:
    """Run to the end or to a signal, printing events and then the summary."""
    for_program = wants_json(as_json)
    passed_over = None
    with stopped_by_signals(runner) as signals:
        show = print_event if for_program else AnswerLines()
        # The first output closes last, so the others are done before it waits for its reader.
        runner.outputs.insert(0, Printer(show, lambda: bool(signals), is_alone=not runner.outputs))
        with (
            progress("opening", streams_json=for_program) as update,
            _warnings_in_background(),
        ):
            runner.outputs.append(ProgressLine(update, runner.sources))
            start = time.perf_counter()
            try:
                runner.run()
            except PassedOver as error:
                passed_over = error
            seconds = time.perf_counter() - start
        for line in summary(runner.cameras, seconds):
            if for_program:
                note(line)
            else:
                console().print(printable(line), soft_wrap=True)
    if passed_over:
        raise passed_over
    # A signal is how a live run ends; a file's run was cut short.
    if signals and not any(camera.live for camera in runner.cameras):
        raise click.exceptions.Exit(128 + signals[0])
