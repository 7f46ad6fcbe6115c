"""Time the commands as a user runs them: start-up, predict, long files and two cameras.

    python benchmarks/commands.py CLIP [--only start,predict,file,annotate,cameras,files]

CLIP is any footage of walkers. It is scaled to 640x480 and looped to make the inputs, which
--keep FOLDER saves for the next time. Rivals take turns, and each figure is a median.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

EDGEGAIT = [sys.executable, "-m", "edgegait"]
LONG_FRAMES = 6000

DECODE_ALONE = """
import av, sys
with av.open(sys.argv[1]) as container:
    container.streams.video[0].thread_count = 1
    for frame in container.decode(video=0):
        pass
"""

# As a Pi camera does, these hand over pixels that need no decoding.
CAMERAS = """
import itertools, sys, time
from edgegait import Frame, open_source
from edgegait.runner import Runner
from edgegait.sources import Replay, Source

clip = list(itertools.islice(open_source(sys.argv[1]), 400))
def frames():
    for index, frame in zip(range(6000), itertools.cycle(clip + clip[::-1])):
        yield Frame(frame.pixels, index / 25, chroma=frame.chroma)
runner = Runner([Source(Replay(frames())) for _ in range(int(sys.argv[2]))])
start = time.perf_counter()
runner.run()
print(sum(camera.stats.frames for camera in runner.cameras) / (time.perf_counter() - start))
"""


def make_inputs(clip, folder):
    import av
    import cv2

    def pictures():
        while True:
            with av.open(clip) as container:
                for frame in container.decode(video=0):
                    yield frame.reformat(640, 480, "yuv420p")

    for name, count in (("short.mp4", 75), ("long.mp4", LONG_FRAMES)):
        with av.open(folder / name, "w") as container:
            stream = container.add_stream("libx264", 25, width=640, height=480)
            for index, picture in enumerate(itertools.islice(pictures(), count)):
                picture.pts, picture.time_base = index, 1 / stream.codec_context.framerate
                picture.pict_type = 0
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
    (folder / "geis").mkdir()
    for index, energy in zip(range(10_000), itertools.cycle(walk_energies(folder / "long.mp4"))):
        cv2.imwrite(str(folder / "geis" / f"{index}.png"), (energy * 255).astype("uint8"))


def walk_energies(path):
    from edgegait.runner import Runner

    walks = []
    Runner(path, on_walk=walks.append).run()
    return [walk.energy for walk in walks]


def measure(command):
    """Wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(commands, repeats):
    runs = [[measure(command) for command in commands.values()] for _ in range(repeats)]
    walls = {}
    for name, results in zip(commands, zip(*runs, strict=True), strict=True):
        walls[name], cpu, memory = map(statistics.median, zip(*results, strict=True))
        print(f"{name:<28}{walls[name]:7.2f} s wall {cpu:7.2f} s CPU {memory:6.0f} MB", flush=True)
    return walls


def time_start(folder, repeats):
    run = [*EDGEGAIT, "run", folder / "short.mp4"]
    commands = {"--help": [*EDGEGAIT, "--help"], "run, 3 s clip": run}
    compare(commands | {"  with --annotate": [*run, "--annotate", folder / "out.mp4"]}, repeats)


def time_predict(folder, repeats):
    predict = [*EDGEGAIT, "predict"]
    one, all_of_them = folder / "geis" / "0.png", folder / "geis"
    compare({"predict, 1": [*predict, one], "predict, 10,000": [*predict, all_of_them]}, repeats)


def time_file(folder, repeats):
    long = folder / "long.mp4"
    commands = {
        "decoding alone, one thread": [sys.executable, "-c", DECODE_ALONE, long],
        f"run, {LONG_FRAMES} frames": [*EDGEGAIT, "run", long],
    }
    decoding, run = compare(commands, repeats).values()
    print(f"run takes {run / decoding:.2f}x decoding alone")


def time_annotate(folder, repeats):
    command = [*EDGEGAIT, "run", folder / "long.mp4", "--annotate", folder / "out.mp4"]
    compare({f"--annotate, {LONG_FRAMES} frames": command}, repeats)


def on_cores(count, command):
    cores = sorted(os.sched_getaffinity(0))[:count]
    return ["taskset", "-c", ",".join(map(str, cores)), *command]


def time_cameras(folder, repeats):
    def rate(cameras, cores):
        command = [sys.executable, "-c", CAMERAS, folder / "long.mp4", str(cameras)]
        return float(subprocess.check_output(on_cores(cores, command)))

    runs = [(rate(1, 1), rate(1, 2), rate(2, 2)) for _ in range(repeats)]
    one_core, two_cores, both = map(statistics.median, zip(*runs, strict=True))
    print(f"two cameras on two cores: {both:.0f} frames a second")
    print(f"  {both / one_core:.2f}x one on one core, {both / two_cores:.2f}x one on two cores")


def time_files(folder, repeats):
    run, long = [*EDGEGAIT, "run"], folder / "long.mp4"
    commands = {
        "one file, one core": on_cores(1, [*run, long]),
        "one file, two cores": on_cores(2, [*run, long]),
        "two files, two cores": on_cores(2, [*run, long, long]),
    }
    one_core, two_cores, both = compare(commands, repeats).values()
    print(f"  {2 * one_core / both:.2f}x one on one core, {2 * two_cores / both:.2f}x one on two")


PARTS = {
    "start": time_start,
    "predict": time_predict,
    "file": time_file,
    "annotate": time_annotate,
    "cameras": time_cameras,
    "files": time_files,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clip")
    parser.add_argument("--only", default=",".join(PARTS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        if not (folder / "geis").exists():
            # In a process of its own: a child's peak memory counts its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(make_inputs, arguments.clip, folder).result()
        for part in arguments.only.split(","):
            PARTS[part](folder, arguments.repeats)


if __name__ == "__main__":
    main()
