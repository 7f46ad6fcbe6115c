"""Scores by angle, and each walk's answers, as CSV."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from edgegait.errors import InputError
from edgegait.files import atomic_path
from edgegait.training.evaluation import published
from edgegait.training.evaluation.experiments import Experiment
from edgegait.training.metrics import Answers

SCORES = ("ccr", "balanced_accuracy")
BY_ANGLE = (
    *("model", "angle", "view", "people", "walks"),
    *(f"{score}{end}" for score in SCORES for end in ("", "_low", "_high")),
    *("paper_ccr_on_ou_mvlp", "gaitset_ccr_on_ou_mvlp", "comparable_with_paper"),
)
# No column is called path or gender, lest the file be taken for a data set's own table.
PREDICTIONS = (
    *("model", "angle", "source", "person", "true_gender", "true_view", "condition"),
    *("answer", "p_female", "view"),
)


def refuse_replacing_data(path: Path, columns: Sequence[str]) -> None:
    """Tables of walks and labels are CSV too, so only an earlier file of this kind is replaced."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if file.readline(1000).strip() != ",".join(columns).encode():
                raise InputError(f"{path} holds another table: name a new file")


def write_by_angle(experiments: Iterable[Experiment], path: Path) -> None:
    _write(path, BY_ANGLE, (row for one in experiments for row in _angle_rows(one)))


def write_predictions(experiments: Iterable[Experiment], path: Path) -> None:
    _write(path, PREDICTIONS, (row for one in experiments for row in _walk_rows(one)))


def _angle_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    result = experiment.result
    modes = {"given": result["angle_given"], "estimated": result["angle_estimated"]}
    for mode, breakdown in modes.items():
        for view, scores in (breakdown["by_view"] if breakdown else {}).items():
            row: list[object] = [result["subject"], mode, view, scores["people"], scores["walks"]]
            for score in (scores["ccr"], scores["balanced_accuracy"]):
                row += score.values() if score else [None] * 3
            theirs = published.PAPER.get(view), published.GAITSET.get(view)
            yield [*row, *theirs, str(result["comparable_with_paper"]).lower()]


def _walk_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    samples, given, estimated, _ = experiment.outcome
    columns = samples.source, samples.person, samples.female, samples.view, samples.view_known
    walks = [
        (source, person, _gender(female), view if known else None, condition)
        for source, person, female, view, known, condition in zip(
            *(column.tolist() for column in (*columns, samples.condition)), strict=True
        )
    ]
    for mode, answers in (("given", given), ("estimated", estimated)):
        if answers:
            for walk, said in zip(walks, _answer_cells(answers), strict=True):
                yield [experiment.result["subject"], mode, *walk, *said]


def _answer_cells(answers: Answers) -> Iterator[Sequence[object]]:
    for p_female, answered, view in zip(*(column.tolist() for column in answers), strict=True):
        gender = _gender(p_female > 0.5) if answered else "unknown"
        yield gender, None if math.isnan(p_female) else p_female, None if view < 0 else view


def _gender(female: bool) -> str:
    return "female" if female else "male"


def _write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    """Text that a spreadsheet will not run."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
