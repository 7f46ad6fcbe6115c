"""Print what the installed edgegait makes of fixed frames, for comparing one CPU with another.

python .ci/fingerprint.py record FOLDER    # once: simulated walkers, and real ones if at hand
python .ci/fingerprint.py replay FOLDER >FILE
python .ci/fingerprint.py compare FILE FILE

The mixture, GEIs and forests must give the same bits. The networks' last layers are in floats,
which CPUs round differently, so they and the events must only be close.
"""

import json
import os
import sys
import zlib
from pathlib import Path

import numpy as np

from edgegait import Frame, Model, Pipeline, block_dct, gei, open_source
from edgegait._native import kernels
from edgegait._native.scene import Foreground
from edgegait.people.network import Network

FPS = 25


def record(folder):
    import cv2

    from edgegait.simulation import crossing, crowd

    folder = Path(folder)

    def save(name, pictures):
        np.save(folder / name, np.stack(list(pictures)))

    save("bgr", (frame.pixels for frame in crossing(size=(320, 240)).frames(FPS)))
    save("odd", (frame.pixels[:, :, 1] for frame in crossing(54, size=(333, 251)).frames(FPS)))
    people = crowd(2, (640, 480), duration=3, start=0.3).frames(FPS)
    save("i420", (cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2YUV_I420) for frame in people))
    if data := os.environ.get("EDGEGAIT_DATA"):
        for clip in Path(data).glob("weizmann/*_walk.avi"):
            save(clip.stem, (frame.pixels.copy() for frame in open_source(clip)))


def checksum(array):
    return f"{zlib.crc32(np.ascontiguousarray(array)):08x}"


def exact_parts(frames, model):
    scene = Foreground(kernels.table(), frames[0].width, frames[0].height, 1, 3, [])
    masks = np.empty((len(frames), frames[0].height, frames[0].width), np.uint8)
    for frame, mask in zip(frames, masks, strict=True):
        scene.read(frame.pixels, frame.pixels.ndim == 3, frame.chroma)
        scene.follow(1 / FPS)
        scene.read_mask(mask)
    middle = masks[len(masks) // 2 :][:FPS]
    energy = gei(middle)
    estimates = model.predict(energy), model.predict_silhouettes(middle)
    return [checksum(masks), checksum(energy), checksum(block_dct(energy)), *map(str, estimates)]


def replay(folder):
    model, exact, close = Model.load(), {}, {}
    for name, shape in (("finder", (16, 24, 48)), ("cutter", (96, 48, 5))):
        planes = (60 * np.sin(np.arange(np.prod(shape)) ** 0.9 / 9)).astype(np.int8)
        close[name] = Network(name)(planes.reshape(shape))[0].ravel().tolist()
    for path in sorted(Path(folder).glob("*.npy")):
        wrap = Frame.from_i420 if path.stem == "i420" else Frame
        frames = [wrap(pixels, number / FPS) for number, pixels in enumerate(np.load(path))]
        exact[path.stem], pipeline = exact_parts(frames, model), Pipeline(model)
        events = [event for frame in frames for event in pipeline.process(frame)]
        ends = [event for event in events + pipeline.flush() if event.type == "end"]
        if not ends:
            sys.exit(f"nobody was found in {path.stem}, so there is nothing to compare")
        close[path.stem] = [end.p_female or 0.5 for end in ends]
    json.dump([exact, close], sys.stdout)


def compare(*files):
    (exact, close), (other_exact, other_close) = (json.loads(Path(f).read_text()) for f in files)
    np.testing.assert_equal(other_exact, exact)
    for name, values in close.items():
        np.testing.assert_allclose(other_close[name], values, atol=0.2, err_msg=name)
    gaps = {name: np.abs(np.subtract(close[name], other_close[name])).max() for name in close}
    print(" ", "largest differences:", *(f"{name} {gap:.2g}" for name, gap in gaps.items()))


if __name__ == "__main__":
    {"record": record, "replay": replay, "compare": compare}[sys.argv[1]](*sys.argv[2:])
