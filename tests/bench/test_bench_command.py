"""What the command reports, saves and refuses. No test depends on how long anything takes."""

import codecs
import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import pytest

from edgegait import Pipeline
from edgegait._native import kernels
from edgegait.bench import results, tables
from edgegait.simulation import crossing

VERSION_1 = Path(__file__).with_name("result-1.json")
SMALL = ("--size", "320x240", "--frames", "30")
# As on a base install.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "xgboost", "tl2cgen", "matplotlib", "sklearn"]))
from edgegait.cli.main import main
main()
"""


def bench(*arguments, **environment):
    command = [sys.executable, "-c", WITHOUT_EXTRAS, "bench", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )


def printed(*arguments):
    done = bench(*arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def refusal(*arguments):
    done = bench(*arguments)
    assert done.returncode and not done.stdout
    (line,) = done.stderr.splitlines()
    assert "unexpected" not in line
    return line


def frames_folder(folder, count):
    """Odd sides, which I420 cannot hold."""
    folder.mkdir(parents=True)
    scene = crossing(size=(161, 121), start=0.2)
    for index in range(count):
        cv2.imwrite(str(folder / f"{index}.png"), scene.render(index / 25).picture)
    return folder


def test_a_base_install_reports_saves_and_draws_everything(tmp_path):
    result = printed(*SMALL, "-o", tmp_path / "a.json", "--plot", tmp_path / "a.png")
    assert results.load(tmp_path / "a.json") == result
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.json", "a.png"]
    assert cv2.imread(str(tmp_path / "a.png")).std() > 10
    assert result["machine"]["kernels"] == kernels.LEVEL
    assert [loop["walkers"] for loop in result["loops"]] == [0, 1, 8]
    assert result["loops"][0]["mean_tracks"] == 0 < result["loops"][2]["mean_tracks"]
    pipeline = Pipeline(timed=True)
    pipeline.process(crossing().background, 0)
    for loop in result["loops"]:
        assert (loop["size"], loop["frames"]) == ("320x240", 20)
        assert {*pipeline.stage_seconds, "events and model"} <= set(loop["stages_ms"])
        for spread in (loop["wall_ms"], *loop["stages_ms"].values()):
            assert 0 <= spread["median"] <= spread["p99"] <= spread["worst"]
        assert loop["cpu_ms"] <= loop["worst_cpu_ms"]
        assert loop["core_share"] == pytest.approx(loop["cpu_ms"] * 30 / 1000, rel=0.01)
    assert ["at 30 fps" in row["peer"] for row in result["peers"]] == 3 * [False] + 3 * [True]
    for row in result["peers"]:
        assert row["ratio"] == pytest.approx(row["peer_ms"] / row["ours_ms"], rel=0.01)
    (run,) = result["runs"]
    # More than the launcher holds, so it is the command that was measured.
    assert run["on"] == "simulated, 8 walkers, 320x240" and run["peak_mb"] > 30
    assert all(table.rows for table in tables.of_result(result))

    comparison = printed("--compare", VERSION_1, renamed(tmp_path / "a.json", "160x120"))
    assert "turns of 200" in comparison["first"] and "turns" not in comparison["second"]
    assert [row["case"] for row in comparison["figures"] if row["ratio"]].count(
        "160x120, 8 walkers"
    ) == 2


def renamed(path, size):
    path.write_text(path.read_text().replace("320x240", size))
    return path


def test_sources_are_timed_whole_at_their_own_size_and_overall(tmp_path):
    folders = [frames_folder(tmp_path / site / "hall", n) for site, n in (("a", 22), ("b", 27))]
    done = bench(*folders, "--only", "loop", "--only", "peers", EDGEGAIT_KERNELS="baseline")
    assert done.stderr.count("25 frames a second") == 2
    result = json.loads(done.stdout)
    assert [(loop["clip"], loop["size"], loop["frames"]) for loop in result["loops"]] == [
        ("a/hall", "160x120", 12),
        ("b/hall", "160x120", 17),
    ]
    assert [(row["on"], row["frames"]) for row in result["peers"]] == [
        ("a/hall, 160x120", 22),
        ("b/hall, 160x120", 27),
        ("all 2 clips", 49),
    ]
    assert result["machine"]["kernels"] == "baseline"


def test_crowds_of_any_size_are_timed_in_order():
    result = printed(*SMALL, "--only", "loop", "--people", 12, "--people", 2)
    assert [loop["walkers"] for loop in result["loops"]] == [2, 12]
    assert not result["peers"] and not result["runs"]


@pytest.mark.skipif("EDGEGAIT_CONTRIB" not in os.environ, reason="no Python with OpenCV contrib")
def test_cnt_runs_in_another_environment():
    result = printed(*SMALL, "--only", "peers", "--contrib", os.environ["EDGEGAIT_CONTRIB"])
    assert sum(row["peer"].startswith("CNT") for row in result["peers"]) == 3
    assert "opencv-contrib" in result["machine"]["versions"]


def test_comparing_sets_each_figure_beside_its_twin(tmp_path):
    faster = json.loads(VERSION_1.read_text())
    faster["loops"][0]["cpu_ms"] /= 2
    del faster["loops"][1]
    # As PowerShell saves what is piped to a file.
    (tmp_path / "b.json").write_bytes(codecs.BOM_UTF16_LE + json.dumps(faster).encode("utf-16-le"))
    comparison = printed("--compare", VERSION_1, tmp_path / "b.json", "--plot", tmp_path / "c.png")
    ratios = [row["ratio"] for row in comparison["figures"] if row["measure"] == "CPU a frame, ms"]
    assert ratios == [2, None, 1]
    # Five figures for each of three loops, and both sides of each peer's row.
    assert len(comparison["figures"]) == 15 + 11 + 2 + 6
    assert cv2.imread(str(tmp_path / "c.png")).std() > 10
    assert [row[-1] for row in next(tables.of_comparison(comparison)).rows] == [
        "2.00x",
        "-",
        "1.00x",
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:100], "is not a result"),
        (lambda text: "[]", "is not a result"),
        (lambda text: text.replace('"live"', '"other"'), "'live'"),
        (lambda text: text.replace('"cpu_ms": ', '"cpu_ms": -'), "CPU a frame"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "upgrade edgegait"),
        (lambda text: json.dumps(json.loads(text) | {"loops": [], "peers": []}), "in common"),
    ],
)
def test_a_bad_result_is_named(tmp_path, change, cause):
    (tmp_path / "bad.json").write_text(change(VERSION_1.read_text()))
    assert cause in refusal("--compare", VERSION_1, tmp_path / "bad.json")


def test_bad_arguments_get_one_line_and_lose_nothing(tmp_path):
    kept = tmp_path / "kept.json"
    kept.write_text("earlier")
    assert "No such file" in refusal(tmp_path / "none.mp4", "-o", kept)
    assert "has 3 frames" in refusal(frames_folder(tmp_path / "few", 3), "--fps", 9, "-o", kept)
    assert "no SOURCE" in refusal(tmp_path / "few", "--only", "run")
    assert "even" in refusal("--size", "641x480")
    assert "too flat" in refusal("--size", "1280x200", "--frames", 20, "--only", "peers")
    assert "NAME.png" in refusal("--plot", tmp_path / "a.svg")
    assert "cannot write" in refusal("-o", tmp_path / "none" / "a.json")
    assert "overwrite" in refusal("--compare", kept, VERSION_1, "-o", kept)
    assert "times nothing" in refusal("--compare", kept, kept, "--frames", 30)
    assert "opencv-contrib" in refusal("--contrib", sys.executable, "-o", kept)
    assert kept.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["few", "kept.json"]
