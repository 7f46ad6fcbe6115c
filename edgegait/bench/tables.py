"""A result, or a comparison of two, as tables for a person."""

import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from edgegait.bench.results import Result, case_name, machine_name

_BUSY = 1.25


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str


def figure(value: float | None) -> str:
    """Three digits, and never an exponent."""
    if value is None:
        return "-"
    return f"{value:,.{3 if value < 1 else 2 if value < 10 else 1 if value < 100 else 0}f}"


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.{2 if ratio < 10 else 1}f}x"


def heading(result: Result) -> Iterator[str]:
    machine, before, after = result["machine"], result["before"], result["after"]
    governor = machine["governor"] or "none"
    yield f"{machine_name(result)}, {machine['cores']} cores, governor {governor}"
    yield ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    state = f"Load {before['load']:g} at the start"
    if before["celsius"] and after["celsius"]:
        state += f"; {before['celsius']:g} C, then {after['celsius']:g} C"
    if after["throttling"] is not None:
        state += f"; throttling: {', '.join(after['throttling']) or 'none'}"
    yield state
    if any(loop["wall_ms"]["mean"] > _BUSY * loop["cpu_ms"] for loop in result["loops"]):
        yield "Other programs interrupted this run: trust only the CPU times"


def of_result(result: Result) -> Iterator[Table]:
    if result["loops"]:
        yield from _loops(result["loops"])
    for peer, rows in itertools.groupby(result["peers"], itemgetter("peer")):
        yield Table(
            ["", "frames", "edgegait", "peer", "ratio"],
            [_against_peer(row) for row in rows],
            f"Mean CPU ms a frame, against {peer}",
        )
    if result["runs"]:
        cells = [[r["on"], figure(r["start_ms"]), figure(r["peak_mb"])] for r in result["runs"]]
        yield Table(["", "start-up, ms", "peak MB"], cells, "edgegait run on an H.264 file")


def of_comparison(comparison: Result) -> Iterator[Table]:
    for measure, rows in itertools.groupby(comparison["figures"], itemgetter("measure")):
        cells = [
            [row["case"], figure(row["first"]), figure(row["second"]), times(row["ratio"])]
            for row in rows
        ]
        yield Table(["", "first", "second", "first / second"], cells, measure)


def stage_names(loops: Sequence[dict[str, Any]]) -> list[str]:
    """In the order of the loop that has most: an empty scene may never reach some."""
    fullest = sorted((loop["stages_ms"] for loop in loops), key=len, reverse=True)
    return list(dict.fromkeys(itertools.chain(*fullest)))


def _against_peer(row: dict[str, Any]) -> list[str]:
    ours, peer = figure(row["ours_ms"]), figure(row["peer_ms"])
    return [row["on"], str(row["frames"]), ours, peer, times(row["ratio"])]


def _loops(loops: Sequence[dict[str, Any]]) -> Iterator[Table]:
    yield Table(
        ["", "tracks", "CPU", "worst CPU", "median", "p99", "core"],
        [
            [
                case_name(loop),
                f"{loop['mean_tracks']:.1f}",
                *(figure(loop[key]) for key in ("cpu_ms", "worst_cpu_ms")),
                *(figure(loop["wall_ms"][key]) for key in ("median", "p99")),
                f"{loop['core_share']:.2%}",
            ]
            for loop in loops
        ],
        "The whole loop: ms a frame, and the share of one core at 30 fps",
    )
    for size, group in itertools.groupby(loops, itemgetter("size")):
        cases = {loop["clip"].removeprefix("simulated, "): loop["stages_ms"] for loop in group}
        rows = [
            [stage, *(_microseconds(case.get(stage)) for case in cases.values())]
            for stage in stage_names(loops)
        ]
        yield Table(["", *cases], rows, f"Stages at {size}: mean / worst, µs")
    work = {case_name(loop): loop["multiply_adds_a_second"] for loop in loops}
    yield Table(
        ["", *loops[0]["multiply_adds_a_second"]],
        [[name, *(f"{n / 1e6:,.1f}" for n in counts.values())] for name, counts in work.items()],
        "Millions of multiply-adds a second of footage",
    )


def _microseconds(spread: dict[str, float] | None) -> str:
    return f"{1e3 * spread['mean']:.0f} / {1e3 * spread['worst']:.0f}" if spread else "-"
