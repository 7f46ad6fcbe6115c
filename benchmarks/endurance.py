"""Check that memory and frame time stay flat over many walks through one pipeline.

    python benchmarks/endurance.py [--walks 10000]

Simulated passes at 320x240 are replayed in shuffled order while time runs on. After each tenth,
the old pipeline and a new one take turns at the same frames, so that the comparison holds even
if the machine's own speed drifts. The exit status is 1 if either has grown.
"""

import argparse
import itertools
import os
import random
import sys
import time
from pathlib import Path

import cv2

from edgegait import Frame, Pipeline
from edgegait.bench.footage import as_i420
from edgegait.simulation import Camera, Person, crossing

SIZE, FPS = (320, 240), 15
VIEWS = (90, 270, 60, 300, 120, 240, 75, 255)
PROBE_WALKS = 40
MOST_GROWTH_MB, MOST_SLOWDOWN = 2, 1.15


def passes():
    """Different people in one hall, since a new backdrop would start the scene again."""
    camera = Camera(height=1.4, tilt=3.5, fov=32)
    scenes = [
        crossing(view, size=SIZE, camera=camera, person=Person.random(seed), start=0.3)
        for seed, view in enumerate(VIEWS)
    ]
    for scene in scenes:
        scene.background = scenes[0].background
    return [[as_i420(frame, SIZE) for frame in scene.frames(FPS)] for scene in scenes]


class Watcher:
    def __init__(self):
        self.pipeline, self.frames, self.scored = Pipeline(), 0, 0

    def play(self, pictures):
        """Returns the CPU seconds."""
        start = time.thread_time()
        for picture in pictures:
            self.frames += 1
            for event in self.pipeline.process(Frame.from_i420(picture, self.frames / FPS)):
                self.scored += event.type == "end" and event.p_female is not None
        return time.thread_time() - start


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def against_new(old, clips):
    """The old pipeline's µs a frame, and a new one's."""
    new = Watcher()
    new.play(clips[0])
    probe = list(itertools.islice(itertools.cycle(clips), PROBE_WALKS))
    seconds = zip(*((old.play(clip), new.play(clip)) for clip in probe), strict=True)
    return [1e6 * sum(each) / sum(map(len, probe)) for each in seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--walks", type=int, default=10_000)
    walks = parser.parse_args().walks
    cv2.setNumThreads(1)
    clips, watcher, rng = passes(), Watcher(), random.Random(0)
    memory, slowdown = [], []
    print(
        "| Scored walks | Hours | Resident MB | µs a frame | A new pipeline |\n" + "|---" * 5 + "|"
    )
    for tenth in range(1, 11):
        for _ in range(walks):
            if watcher.scored >= walks * tenth / 10:
                break
            watcher.play(rng.choice(clips))
        else:
            sys.exit("the walkers are not being scored")
        old, new = against_new(watcher, clips)
        memory.append(resident_mb())
        slowdown.append(old / new)
        hours = watcher.frames / FPS / 3600
        print(
            f"| {watcher.scored} | {hours:.1f} | {memory[-1]:.1f} | {old:.1f} | {new:.1f} |",
            flush=True,
        )
    # The allocator keeps the first probes' memory.
    growth = memory[-1] - memory[1]
    print(f"\nGrowth {growth:.1f} MB; the old pipeline takes {slowdown[-1]:.2f}x a new one's time")
    sys.exit(growth > MOST_GROWTH_MB or slowdown[-1] > MOST_SLOWDOWN)


if __name__ == "__main__":
    main()
