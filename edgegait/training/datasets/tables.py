"""Tables as people save them: text with any common separator, or a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from edgegait.errors import InputError
from edgegait.extras import require

SPREADSHEETS = (".xls", ".xlsx", ".xlsm", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *SPREADSHEETS)
SEPARATORS = ",;\t| "
MAX_BYTES = 64 << 20
HEADER_ROWS = 200
# Dashes and apostrophes as a word processor sets them.
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2018\u2019", "--''")

Grid = list[list[str]]
# For each column, the headings that it may have, best first.
Headings = Mapping[str, Sequence[str]]


class Row(NamedTuple):
    """`place` names the file and line, for messages. Absent columns read as ""."""

    place: str
    cells: dict[str, str]


class Sheet(NamedTuple):
    """`columns` maps each column found to its position; data begins at `grid[start]`."""

    name: str
    grid: Grid
    start: int
    columns: dict[str, int]


def _any_encoding(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    return (
        UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    )


def read_sheets(
    path: Path,
    headings: Headings,
    required: Sequence[str],
    is_data: Callable[[list[str]], bool] | None = None,
    decode: Callable[[bytes], str] = _any_encoding,
) -> list[Sheet]:
    """The sheets that have the `required` columns, below whatever title or comments.

    A table with no header is taken in the order of `required` if `is_data` accepts a row of it.
    """
    sheets: list[Sheet] = []
    parts = _readings(path, decode)
    for name, readings in parts.items():
        # NumPy writes its header as a comment, but a real header outranks any comment.
        found = (
            _headed(name, grid, headings, required, comments)
            for comments in (False, True)
            for grid in readings()
        )
        sheets += islice(filter(None, found), 1)
    if not sheets and is_data:
        columns = {column: position for position, column in enumerate(required)}
        for name, readings in parts.items():
            for grid in readings():
                if is_data(next(filter(_holds_data, grid), [])):
                    return [Sheet(name, grid, 0, columns)]
    if not sheets:
        raise InputError(f"{path}: found no header row that names {' and '.join(required)}")
    return sheets


def read_rows(
    path: Path,
    headings: Headings,
    required: Sequence[str],
    is_data: Callable[[list[str]], bool] | None = None,
) -> Iterator[Row]:
    return rows_of(read_sheets(path, headings, required, is_data), headings)


def rows_of(sheets: Sequence[Sheet], headings: Headings) -> Iterator[Row]:
    """The sheets' rows, less empty ones, comments and repeats of the header."""
    absent = dict.fromkeys(headings, "")
    for name, grid, start, columns in sheets:
        for number, row in enumerate(grid[start:], start + 1):
            if _holds_data(row) and not (start and row == grid[start - 1]):
                cells = {column: row[at] for column, at in columns.items() if at < len(row)}
                yield Row(f"{name} row {number}", absent | cells)


def plain(text: str) -> str:
    """A cell without case, width, spreadsheet quoting or a whole number's padding."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    text = " ".join(text.strip("=\"' \u200b\ufeff").split())
    if re.fullmatch(r"[1-9]\d{0,2}([, ']\d{3})+", text):
        return re.sub(r"\D", "", text)
    if re.fullmatch(r"[-+]?\d(\.\d+)?e[-+]0?\d", text):
        text = str(float(text))
    if whole := re.fullmatch(r"(?:\+|(-))?0*(\d+?)(?:[.,]00?)?", text):
        return (whole[1] or "") + whole[2]
    return text


def _holds_data(row: list[str]) -> bool:
    return any(row) and not re.match(r"#(?!\d)", row[0])


def _readings(
    path: Path, decode: Callable[[bytes], str]
) -> dict[str, Callable[[], Iterator[Grid]]]:
    """Each sheet's name, and the ways of cutting it into cells."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MB: too large for a table")
    if path.suffix.lower() in SPREADSHEETS:
        grids = _workbook(path, content).items()
        return {f"{path} sheet {title}": [grid].__iter__ for title, grid in grids}
    text = decode(content)
    return {str(path): lambda: _cuts(text)}


def _cuts(text: str) -> Iterator[Grid]:
    for separator in SEPARATORS:
        lines = io.StringIO(text, newline="")
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            yield [[cell.strip() for cell in row] for row in rows]
        except csv.Error:
            continue


def _workbook(path: Path, content: bytes) -> dict[str, Grid]:
    require("train", "python_calamine")
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {}
        for title in book.sheet_names:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            grids[title] = [[str(cell).strip() for cell in row] for row in rows]
        return grids
    except CalamineError as error:
        raise InputError(f"{path} is not a readable spreadsheet: {error}") from error


def _headed(
    name: str, grid: Grid, headings: Headings, required: Sequence[str], comments: bool
) -> Sheet | None:
    for number, row in enumerate(grid[:HEADER_ROWS], 1):
        if not (comments or _holds_data(row)):
            continue
        # Units and hints do not count: "Angle (deg)" is "angle".
        words = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", plain(cell[:100])) for cell in row]
        found = {
            column: next(heading for heading in known if heading in words)
            for column, known in headings.items()
            if not set(known).isdisjoint(words)
        }
        if found.keys() >= set(required):
            for heading in found.values():
                if words.count(heading) > 1:
                    raise InputError(f"{name} row {number}: two columns are named {heading}")
            columns = {column: words.index(heading) for column, heading in found.items()}
            return Sheet(name, grid, number, columns)
    return None
