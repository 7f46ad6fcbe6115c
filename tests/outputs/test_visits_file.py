import csv
import resource
from datetime import datetime

import pytest
from peers import event, scripted_camera, until

from edgegait import Model
from edgegait.errors import InputError
from edgegait.events import Record
from edgegait.outputs.visits_file import VisitsFile
from edgegait.visits.rows import COLUMNS


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def end(track):
    record = Record(4.0, True, ("=SUM(A1):in", "=SUM(A1):out"), {"12": 3.21, "a, b": 1})
    return event("end", track, "male")._replace(wall_time=1e9 + 6, duration=6.0, record=record)


@pytest.fixture
def camera():
    camera = scripted_camera("007")
    camera.pipeline.model = Model.load()
    return camera


def test_a_row_is_on_disk_as_its_track_ends_and_names_stay_text(opened, camera, tmp_path):
    path = tmp_path / "v.csv"
    opened(VisitsFile(path), camera).on_events(camera, [event("new", 1), end(1)])
    until(lambda: rows_of(path))
    (row,) = rows_of(path)
    times = [datetime.fromisoformat(row[key]).timestamp() for key in ("start", "end")]
    assert (times, row["duration"], row["clock"]) == ([1e9, 1e9 + 4], "4.0", "live")
    assert row["crossings"] == "'=SUM(A1):in =SUM(A1):out"
    assert (row["dwell"], row["camera"]) == ("12:3.2s a, b:1.0s", "'007")


def test_rows_follow_a_torn_line_and_a_file_that_was_moved_away(opened, camera, tmp_path):
    path = tmp_path / "v.csv"
    path.write_text(",".join(COLUMNS) + "\n2026-05")
    output = opened(VisitsFile(path), camera)
    output.on_events(camera, [end(1)])
    until(lambda: [row["track"] for row in rows_of(path)] == [None, "1"])
    path.rename(tmp_path / "monday.csv")
    output.on_events(camera, [end(2)])
    output.close()
    assert [row["track"] for row in rows_of(path)] == ["2"]


def test_another_file_is_left_alone(camera, tmp_path):
    (tmp_path / "v.csv").write_text("precious")
    with pytest.raises(InputError, match="not a visits file"):
        VisitsFile(tmp_path / "v.csv").open([camera])
    assert (tmp_path / "v.csv").read_text() == "precious"


def test_a_kill_keeps_the_rows_and_a_restart_adds_to_them(edgegait, spawn, walk, tmp_path):
    path, day = tmp_path / "v.csv", tmp_path / "day"
    day.mkdir()
    for hour in range(10, 20):
        (day / f"2026-05-04_{hour}-00-00.mp4").symlink_to(walk)
    process = spawn("run", day, "--visits", path, "--realtime")
    until(lambda: path.exists() and rows_of(path))
    process.kill()
    process.wait()
    assert edgegait("run", walk, "--visits", path, "--start", "2026-05-05 8:30")[0] == 0
    assert [(row["start"][:16], row["clock"]) for row in rows_of(path)] == [
        ("2026-05-04T10:00", "name"),
        ("2026-05-05T08:30", "given"),
    ]


def test_a_full_disk_gets_one_line_and_leaves_no_half_row(spawn, walk, tmp_path):
    path, header = tmp_path / "v.csv", ",".join(COLUMNS) + "\n"
    path.write_text(header + "\n" * 4000)
    process = spawn("run", walk, "--visits", path)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4000 + len(header) + 20,) * 2)
    assert "cannot write" in process.communicate()[1].splitlines()[-1]
    assert (process.returncode, path.read_text()) == (1, header + "\n" * 4000)
