"""Print what the installed edgegait makes of fixed frames, for comparing one CPU with another.

python .ci/fingerprint.py record FOLDER    # once: simulated walkers, and real ones if at hand
python .ci/fingerprint.py replay FOLDER
"""

import json
import os
import sys
import zlib
from pathlib import Path

import numpy as np

from edgegait import Frame, Model, Pipeline, block_dct, open_source

FPS = 25


def record(folder):
    import cv2

    from edgegait.simulation import crossing, crowd

    def save(name, pictures):
        np.save(folder / name, np.stack(list(pictures)))

    save("bgr", (frame.pixels for frame in crossing(size=(640, 480)).frames(FPS)))
    save("odd", (frame.pixels[:, :, 1] for frame in crossing(54, size=(333, 251)).frames(FPS)))
    people = crowd(3, (640, 480), duration=6, start=1).frames(FPS)
    save("i420", (cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2YUV_I420) for frame in people))
    if data := os.environ.get("EDGEGAIT_DATA"):
        for clip in [*Path(data).glob("weizmann/*_walk.avi"), *Path(data).glob("kth/*walking*")]:
            save(clip.stem, (frame.pixels.copy() for frame in open_source(clip)))


def checksum(array):
    return f"{zlib.crc32(np.ascontiguousarray(array)):08x}"


def replay(folder):
    model = Model.load()
    for path in sorted(folder.glob("*.npy")):
        walks = []
        pipeline = Pipeline(model, on_walk=walks.append)
        wrap = Frame.from_i420 if path.stem == "i420" else Frame
        for number, pixels in enumerate(np.load(path)):
            events = pipeline.process(wrap(pixels, number / FPS))
            print(path.stem, number, checksum(pipeline.mask), json.dumps(events))
        print(path.stem, "flush", json.dumps(pipeline.flush()))
        for walk in walks:
            energy = walk.energy
            print(path.stem, checksum(energy), checksum(block_dct(energy)), model.predict(energy))
        if path.stem == "bgr" and not walks:
            sys.exit("no walk was found, so there is nothing to compare")


if __name__ == "__main__":
    {"record": record, "replay": replay}[sys.argv[1]](Path(sys.argv[2]))
