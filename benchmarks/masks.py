"""Score our masks and the stock front end's on real footage, in one run.

    python benchmarks/masks.py DATA

DATA holds cdnet/{pedestrians,office}, as changedetection.net gives them, and
weizmann/NAME_walk.avi with weizmann/masks/NAME_walk.npz.
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np

from edgegait import Frame
from edgegait.bench.quality import mask_scores

FPS = 25
WEIZMANN_FIRST = 10


def cdnet(folder):
    first = int((folder / "temporalROI.txt").read_text().split()[0]) - 1
    files = zip(
        *(sorted(folder.glob(f"{part}/*")) for part in ("input", "groundtruth")), strict=True
    )
    for index, (picture, truth) in enumerate(files):
        scored = cv2.imread(str(truth), cv2.IMREAD_GRAYSCALE) if index >= first else None
        yield Frame(cv2.imread(str(picture)), index / FPS), scored


def weizmann(clip):
    truths = np.load(clip.parent / "masks" / f"{clip.stem}.npz")["masks"] > 0
    with av.open(str(clip)) as container:
        for index, (truth, picture) in enumerate(
            zip(truths, container.decode(video=0), strict=False)
        ):
            scored = truth * np.uint8(255) if index >= WEIZMANN_FIRST else None
            yield Frame(picture.to_ndarray(format="bgr24"), index / FPS), scored


def main(data):
    clips = {f"CDnet {name}": cdnet(data / "cdnet" / name) for name in ("pedestrians", "office")}
    for clip in sorted(data.glob("weizmann/*_walk.avi")):
        clips[f"Weizmann {clip.stem}"] = weizmann(clip)
    for index, (name, footage) in enumerate(clips.items()):
        scores = mask_scores(footage)
        if not index:
            print(f"| F-measure | {' | '.join(scores)} |\n{'|---' * (len(scores) + 1)}|")
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in scores.values())} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    cv2.setNumThreads(1)
    main(Path(sys.argv[1]))
