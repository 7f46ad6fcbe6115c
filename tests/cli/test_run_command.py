import dataclasses
import fcntl
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import av
import cv2
import numpy as np
import pytest
from clips import cut, numbered, write_video
from servers import until

from edgegait import Pipeline
from edgegait.cli import run
from edgegait.cli.main import COMMANDS
from edgegait.config import Config
from edgegait.outputs.canvas import COLOURS
from edgegait.sources import open_source


def parse(out):
    return [json.loads(line) for line in out.splitlines()]


def ends(out):
    return [event for event in parse(out) if event["type"] == "end"]


@pytest.fixture(scope="module")
def long_walk(walk, tmp_path_factory):
    """The walk 300 times over: its events overfill a pipe, so a run waits for its reader."""
    path = tmp_path_factory.mktemp("long") / "long.mkv"
    with av.open(walk) as short, av.open(path, "w") as long:
        original = short.streams.video[0]
        stream = long.add_stream_from_template(original)
        for repeat in range(300):
            short.seek(0)
            for packet in short.demux():
                if packet.size:
                    packet.pts += repeat * original.duration
                    packet.dts += repeat * original.duration
                    packet.stream = stream
                    long.mux(packet)
    return path


def test_run_prints_what_the_plain_loop_gives(edgegait, walk):
    pipeline = Pipeline()
    events = [event for frame in open_source(walk) for event in pipeline.process(frame)]
    status, out, err = edgegait("run", walk)
    assert status == 0
    assert parse(out) == [event.to_dict() for event in events + pipeline.flush()]
    assert [end["p_female"] is not None for end in ends(out)] == [True]
    assert "1 person" in err


def test_a_terminal_gets_lines_for_people(spawn, walk):
    ours, theirs = pty.openpty()
    process = spawn("run", walk, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while chunk := terminal.read(4096):
            shown += chunk
    assert process.wait() == 0
    assert b"track 1" in shown
    assert b"1 person" in shown
    assert b'"type"' not in shown


def test_a_run_that_scores_nobody_says_why(edgegait, walk):
    status, out, err = edgegait("run", walk, "--ignore", "0, 0, 320, 240")
    assert (status, out) == (0, "")
    assert "nobody seen" in err


def test_every_setting_has_a_flag():
    flags = {parameter.name for parameter in run.command.params}
    assert {field.name for field in dataclasses.fields(Config)} <= flags


def test_flags_win_over_the_settings_file(edgegait, walk, tmp_path):
    (tmp_path / "a.toml").write_text("view = 80\n")
    from_file = edgegait("run", walk, "--config", tmp_path / "a.toml")[1]
    from_flag = edgegait("run", walk, "--config", tmp_path / "a.toml", "--view", 110)[1]
    assert (ends(from_file)[0]["view"], ends(from_flag)[0]["view"]) == (80, 110)


def test_cameras_have_names_and_settings_of_their_own(edgegait, walk, tmp_path):
    (tmp_path / "a.toml").write_text("view = 80\n")
    out = edgegait("run", f"door={walk}", walk, "--config", f"door={tmp_path / 'a.toml'}")[1]
    views = {end["camera"]: end["view"] for end in ends(out)}
    assert views.keys() == {"door", "camera2"}
    assert views["door"] == 80 != views["camera2"]


def test_mot_rows_follow_the_walker(edgegait, walk, walk_scene, tmp_path):
    out = edgegait("run", walk, "--mot", tmp_path / "mot.txt")[1]
    rows = np.loadtxt(tmp_path / "mot.txt", int, delimiter=",")
    assert rows.shape[1] == 10
    assert set(np.diff(rows[:, 0])) == {1}
    update = [event for event in parse(out) if event["type"] == "update"][3]
    (row,) = rows[rows[:, 0] == round(update["time"] * 25) + 1]
    assert (row[2:6] - [1, 1, 0, 0]).tolist() == update["box"]
    x, y, width, height = walk_scene.render(update["time"]).boxes[0]
    assert 0 < x + width / 2 - row[2] < row[4]
    assert (row[3], row[5]) == pytest.approx((y, height), abs=12)


def test_the_annotated_video_keeps_the_timing_and_shows_the_track(edgegait, walk, tmp_path):
    out = edgegait("run", walk, "--annotate", tmp_path / "out.mp4")[1]
    before, after = list(open_source(walk)), list(open_source(tmp_path / "out.mp4"))
    assert [frame.seconds for frame in after] == pytest.approx([frame.seconds for frame in before])
    assert cv2.absdiff(before[0].pixels, after[0].pixels).mean() < 4
    scored = next(event for event in parse(out) if event["cycles"])
    x, y, width, height = scored["box"]
    drawn = after[round(scored["time"] * 25)].pixels
    edge = int(drawn[y + height // 2, (x & ~1) - 1])
    assert edge == pytest.approx(COLOURS[scored["gender"]][0], 0.15)
    beside = drawn[y : y + height // 2, x + width + 4 : x + width + 50]
    assert (beside < 30).mean() > 0.3
    assert (beside > 220).mean() > 0.05


def test_annotating_odd_grey_and_changing_frames(edgegait, tmp_path):
    for index, shape in enumerate([(65, 97), (65, 97, 3), (120, 160, 3), (16, 16)]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), np.full(shape, 90, np.uint8))
    assert edgegait("run", tmp_path, "--annotate", tmp_path / "out.mkv")[0] == 0
    sizes = [(frame.width, frame.height) for frame in open_source(tmp_path / "out.mkv")]
    assert sizes == [(98, 66)] * 4


def test_truncation_keeps_the_events_and_files_before_it(edgegait, walk_scene, tmp_path):
    pictures = (frame.pixels for frame in walk_scene.frames(25))
    path = cut(write_video(tmp_path / "a.avi", pictures, "rawvideo", "bgr24"), 0.7)
    status, out, err = edgegait("run", path, "--mot", tmp_path / "mot.txt")
    assert (status, len(ends(out)), err.count("\n")) == (1, 1, 1)
    assert "truncated" in err
    assert (tmp_path / "mot.txt").read_text().count("\n") > 20


@pytest.mark.parametrize("option", ["--annotate", "--mot"])
@pytest.mark.parametrize("alias", ["in.mp4", "./sub/../in.mp4", "soft.mp4", "hard.mp4"])
def test_an_output_never_replaces_the_input(edgegait, walk, tmp_path, monkeypatch, option, alias):
    monkeypatch.chdir(tmp_path)
    shutil.copy(walk, "in.mp4")
    os.mkdir("sub")
    os.symlink("in.mp4", "soft.mp4")
    os.link("in.mp4", "hard.mp4")
    status, _, err = edgegait("run", "in.mp4", option, alias)
    assert status == 1
    assert "would overwrite" in err
    assert (tmp_path / "in.mp4").read_bytes() == walk.read_bytes()


def test_nor_a_frame_nor_the_settings_nor_another_output(edgegait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("1.png", next(numbered(1)))
    (tmp_path / "a.toml").write_text("")
    for more in (["1.png"], ["a.toml", "--config", "a.toml"], ["a.mp4", "--annotate", "a.mp4"]):
        assert "would overwrite" in edgegait("run", ".", "--mot", *more)[2]


def test_a_run_with_no_frame_leaves_an_older_output(edgegait, tmp_path):
    (tmp_path / "1.png").write_bytes(b"not a picture")
    (tmp_path / "old.mp4").write_bytes(b"precious")
    assert edgegait("run", tmp_path, "--annotate", tmp_path / "old.mp4")[0] == 1
    assert (tmp_path / "old.mp4").read_bytes() == b"precious"
    assert len(os.listdir(tmp_path)) == 2


@pytest.mark.parametrize("option", ["--annotate", "--mot"])
def test_so_does_a_write_that_fails(spawn, long_walk, tmp_path, option):
    (tmp_path / "old.mp4").write_bytes(b"precious")
    process = spawn("run", long_walk, option, tmp_path / "old.mp4")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4096, 4096))
    err = process.communicate()[1]
    assert (process.returncode, err.count("\n")) == (1, 1)
    assert "cannot write" in err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"precious"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("walk", "No such command"),
        ("run", "Missing argument"),
        ("run missing.mp4", "cannot open missing.mp4: No such file"),
        ("run WALK --fps fast", "--fps"),
        ("run WALK --watch 1,2,3", "such as 0,120,640,360"),
        ("run WALK --rotate 45", "rotate must be"),
        ("run WALK --model missing.model", "missing.model"),
        ("run WALK --config missing.toml", "missing.toml"),
        ("run WALK --mot missing/a.txt", "cannot write missing/a.txt"),
        ("run WALK --annotate a.gif", "must end in .mp4"),
        ("run WALK WALK --mot a.txt", "one camera"),
        ("run a=0 a=1", "two cameras are named a"),
        ("run WALK --size rtsp://a:hunter2@127.0.0.1/", "'rtsp://127.0.0.1' is not"),
        ("run my.door=rtsp://a:hunter2@127.0.0.1/", "may hold a password"),
        ("run WALK --zone 0,0,9,0,0,9", "such as till="),
        ("run WALK --line a=0,0,9", "two points"),
        ("run WALK --line a=0,0,9,9 --line a=1,1,9,9", "two are named a"),
        ("run WALK --start noon", "2026-05-01T09:30"),
        ("run 0 --start 2026-05-01T09:30", "takes no start time"),
        ("run WALK --visits missing/a.csv", "cannot write missing/a.csv"),
        ("run WALK --pixel-aspect 2:0", "such as 2:1"),
    ],
)
def test_a_mistake_gets_one_line(edgegait, walk, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = edgegait(*(walk if word == "WALK" else word for word in arguments.split()))
    assert status != 0
    assert (out, err.count("\n"), os.listdir()) == ("", 1, [])
    assert message in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_tracks_and_saves_the_files(spawn, long_walk, tmp_path, number):
    process = spawn("run", long_walk, "--annotate", tmp_path / "out.mp4")
    first = process.stdout.readline()
    process.send_signal(number)
    types = [event["type"] for event in parse(first + process.stdout.read())]
    assert process.wait() == 128 + number
    assert 1 <= types.count("new") == types.count("end") < 300
    assert "Traceback" not in process.stderr.read()
    assert len(list(open_source(tmp_path / "out.mp4"))) > 10


@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT])
def test_sigterm_saves_the_files_when_nobody_reads_the_output(spawn, long_walk, tmp_path, errors):
    process = spawn("run", long_walk, "--mot", tmp_path / "mot.txt", pipesize=4096, stderr=errors)
    until(lambda: is_full(process.stdout))
    process.terminate()
    assert process.wait(30) > 0
    assert os.listdir(tmp_path) == ["mot.txt"]


def is_full(pipe):
    waiting = fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))
    return int.from_bytes(waiting, sys.byteorder) > 3700


def test_a_kill_leaves_no_partial_file(spawn, long_walk, tmp_path):
    process = spawn("run", long_walk, "--mot", tmp_path / "a.txt", "--annotate", tmp_path / "a.mp4")
    process.stdout.readline()
    process.kill()
    process.wait()
    assert not os.listdir(tmp_path)


def test_a_closed_pipe_does_not_cut_the_files_short(edgegait, spawn, walk, tmp_path):
    edgegait("run", walk, "--mot", tmp_path / "whole.txt")
    process = spawn("run", walk, "--mot", tmp_path / "a.txt", "--annotate", tmp_path / "a.mp4")
    process.stdout.close()
    assert ("carry on" in process.stderr.read(), process.wait()) == (True, 0)
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "whole.txt").read_text()
    assert len(list(open_source(tmp_path / "a.mp4"))) == len(list(open_source(walk)))


def test_a_run_that_another_output_aborts_leaves_an_older_file(spawn, long_walk, tmp_path):
    (tmp_path / "a.txt").write_text("precious")
    with open("/dev/full", "w") as full:
        assert spawn("run", long_walk, "--mot", tmp_path / "a.txt", stdout=full).wait() == 1
    assert (tmp_path / "a.txt").read_text() == "precious"


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&- 2>&-"])
def test_a_run_does_without_standard_error(edgegait, walk, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", sys.executable, "-m", "edgegait", "run"]
    done = subprocess.run([*command, walk], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == edgegait("run", walk)[:2]
    failed = subprocess.run([*command, "missing.mp4"], capture_output=True, text=True)
    assert (failed.returncode, failed.stdout) == (1, "")


def test_a_closed_pipe_ends_quietly(spawn, long_walk):
    process = spawn("run", long_walk)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_full_disk_on_standard_output_gets_one_line(spawn, walk):
    with open("/dev/full", "w") as full:
        process = spawn("run", walk, stdout=full)
    assert process.communicate()[1] == "edgegait: error: No space left on device\n"


def imports_of(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "edgegait", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_only_what_is_used_is_imported(walk):
    assert not imports_of("run", "--help") & {"numpy", "av", "cv2", "rich"}
    assert not imports_of("run", walk) & {"cv2", "rich", "asyncio", "scipy", "xgboost", "paho"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(edgegait, name):
    status, out, _ = edgegait(name, "--help")
    assert (status, out.split()[:3]) == (0, ["Usage:", "edgegait", name])


def test_the_demo_scores_walkers_and_says_that_they_are_simulated(edgegait):
    status, out, err = edgegait("demo")
    assert status == 0
    assert sum(end["p_female"] is not None for end in ends(out)) >= 4
    assert sum(event["greet"] for event in parse(out)) == 1
    assert "simulated" in err
