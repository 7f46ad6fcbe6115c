"""Folders of recordings, and the time of day."""

import json
import os
import time
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
from clips import ffmpeg, numbered, write_video

from edgegait.errors import InputError
from edgegait.sources import open_source
from edgegait.sources.clock import given_start, start_in_name

NINE = datetime(2026, 5, 4, 9, 5, 7)
T = NINE.timestamp()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2026-05-04_09-05-07.mp4", T),
        ("VID_20260504_090507.MOV", T),
        ("PXL_20260504_090507123.mp4", T),
        ("ch01_20260504090507_20260504100000.dav", T),
        ("Screen Recording 2026-05-04 at 9.05.07 PM.mov", T + 12 * 3600),
        ("door-2026-05-04T09:05.mkv", T - 7),
        ("20260504T090507Z.ts", NINE.replace(tzinfo=UTC).timestamp()),
        ("2026-05-04/09/05.07.mp4", T),
        ("2026/05/04/09h05m07s.mp4", T),
        ("door-1777885507.mp4", 1777885507),
        ("2026-05-04_09-05-07/part1.mp4", None),
        ("2026-05-04_09-05/01.mp4", None),
        ("2026-05-04/1.mp4", None),
        ("2026-13-04_09-05-07.mp4", None),
        ("GH010042.MP4", None),
    ],
)
def test_the_time_in_a_name(name, expected):
    start = start_in_name(f"/recordings/{name}")
    assert (start and start.time) == expected


def test_a_typed_start():
    for text in ("2026-05-04T09:05:07", " 2026-05-04  9:05:07", "2026/05/04 09.05.07"):
        assert given_start(text) == NINE
    with pytest.raises(InputError, match="write it as"):
        given_start("04/05/2026 09:05")


def folder_of(path, *names):
    """Recordings of one second each."""
    for name in names:
        (path / name).parent.mkdir(exist_ok=True)
        write_video(path / name, numbered(5), rate=5)
    return path


def beginnings(path, **options):
    """Each file's place on the timeline, and its seconds after NINE."""
    with open_source(path, **options) as source:
        frames = list(source)
    assert source.length == pytest.approx(len(frames), abs=1)
    return [(round(f.seconds, 2), round(f.wall_time - T, 2)) for f in frames[::5]], source.clock


def test_names_give_the_order_the_clock_and_the_gaps(tmp_path, caplog):
    folder_of(tmp_path, "b_20260504_090507.mp4", "c_20260504_090508.mkv", "x/a_20260504_100507.mp4")
    cv2.imwrite(str(tmp_path / "thumbnail.jpg"), next(numbered(1)))
    assert beginnings(tmp_path) == ([(0, 0), (1, 1), (3600, 3600)], "name")
    assert "starts at 2026-05-04 09:05:07" in caplog.text
    assert "by the file's name" in caplog.text
    later = NINE.replace(second=17)
    assert beginnings(tmp_path, start=later) == ([(0, 10), (1, 11), (3600, 3610)], "given")


def test_metadata_gives_them_where_names_do_not(tmp_path):
    clip = write_video(tmp_path / ".clip.mp4", numbered(5), rate=5)
    for name, seconds in {"a": 100, "b": 0, "c": 0}.items():
        stamp = datetime.fromtimestamp(T + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        ffmpeg(clip, f"-c copy -metadata creation_time={stamp}", tmp_path / f"{name}.mp4")
    assert beginnings(tmp_path) == ([(0, 0), (1, 1), (100, 100)], "metadata")
    assert next(open_source(tmp_path / "a.mp4")).wall_time is None
    assert beginnings(tmp_path / "a.mp4", start="stated") == ([(0, 100)], "metadata")


def test_files_with_no_time_follow_on_in_natural_order(tmp_path):
    folder_of(tmp_path, "2.mp4", "10.mp4", "11.mp4")
    for name, changed in {"2.mp4": T + 1, "10.mp4": T - 5, "11.mp4": T + 601}.items():
        os.utime(tmp_path / name, (changed, changed))
    assert beginnings(tmp_path) == ([(0, 0), (1, 1), (600, 600)], "modified")
    assert beginnings(tmp_path, start=NINE) == ([(0, 0), (1, 1), (2, 2)], "given")


def test_frames_stay_frames_beside_a_video(tmp_path):
    for index, picture in enumerate(numbered(30)):
        cv2.imwrite(str(tmp_path / f"{index}.png"), picture)
    frames = list(open_source(folder_of(tmp_path, "seen.mp4"), fps=10, start=NINE))
    assert [frame.wall_time - T for frame in frames] == pytest.approx(np.arange(30) / 10, abs=1e-5)


def test_a_walk_cut_into_five_files_is_one_person(edgegait, walk_scene, tmp_path):
    pictures = [frame.pixels for frame in walk_scene.frames(25)]
    for number, part in enumerate(np.array_split(pictures, 5)):
        write_video(tmp_path / f"part{number}.mp4", part)
    status, out, _ = edgegait("run", tmp_path)
    assert (status, {json.loads(line)["track"] for line in out.splitlines()}) == (0, {1})


def test_a_bad_file_is_named_and_passed_over(edgegait, walk, tmp_path):
    (tmp_path / "1.mp4").write_bytes(b"")
    (tmp_path / "2.mp4").symlink_to(walk)
    (tmp_path / "3.mp4").write_bytes(b"not a video")
    (tmp_path / "4.mp4").symlink_to(walk)
    status, _, err = edgegait("run", tmp_path)
    assert status == 1
    for words in ("1.mp4 is empty", "3.mp4 is not a video", "2 people", "2 of 4 recordings"):
        assert words in err
    assert "passed between frames" not in err


def test_an_annotated_video_does_not_go_among_the_recordings(edgegait, tmp_path):
    before = (folder_of(tmp_path, "1.mp4") / "1.mp4").read_bytes()
    for name in ("1.mp4", "seen.mp4"):
        assert "another folder" in edgegait("run", tmp_path, "--annotate", tmp_path / name)[2]
    assert [path.read_bytes() for path in tmp_path.glob("*.mp4")] == [before]


def test_real_time_keeps_the_pace_and_skips_the_pauses(tmp_path):
    folder_of(tmp_path, "20260504_090507.mp4", "20260504_170000.mp4")
    began = time.monotonic()
    arrivals = [time.monotonic() - began for _ in open_source(tmp_path, realtime=True)]
    assert all(np.greater(arrivals, [0, 0.2, 0.4, 0.6, 0.8, 0.8, 1, 1.2, 1.4, 1.6]))
