"""The rows of a visits file, as edgegait wrote it or a spreadsheet saved it again."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from edgegait.errors import InputError

MAX_BYTES = 1 << 30
HEADER_LINES = 200
SEPARATORS = ",;\t|"
REQUIRED = ("start", "gender")


def read_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each row's line and its cells in `columns`. A column that the file lacks reads as ""."""
    try:
        with path.open(encoding=_encoding(path), errors="replace", newline="") as file:
            line, separator, headings = _find_header(path, file)
            for column in columns:
                if headings.count(column) > 1:
                    raise InputError(f"{path} line {line}: two columns are named {column}")
            pick = itemgetter(*(headings.index(c) if c in headings else -1 for c in columns))
            blanks = [""] * len(headings)
            rows = csv.reader(file, delimiter=separator, skipinitialspace=True)
            for row in rows:
                yield line + rows.line_num, pick(row + blanks)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except csv.Error as error:
        raise InputError(f"{path} line {line + rows.line_num}: {error}") from error


def heading(cell: str) -> str:
    """Case, punctuation and units do not count: "Duration (s)" is "duration"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell[:100].casefold())


def _encoding(path: Path) -> str:
    if not path.is_file() and path.exists():
        raise InputError(f"cannot read {path}: it is not a regular file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 30} GB: split it, and give the parts")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook: save its sheet of visits as CSV")
    try:
        content.decode(encoding := json.detect_encoding(content))
    except UnicodeDecodeError:
        return "cp1252"  # Excel's plain CSV
    return encoding


def _find_header(path: Path, file: TextIO) -> tuple[int, str, list[str]]:
    for line in range(1, HEADER_LINES + 1):
        text = file.readline(10_000)
        for separator in SEPARATORS:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            if set(headings := list(map(heading, cells))) >= set(REQUIRED):
                return line, separator, headings
    raise InputError(f"{path} is no visits file: no header row names {' and '.join(REQUIRED)}")
