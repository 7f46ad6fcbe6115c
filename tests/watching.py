"""Running a pipeline over pictures, and scoring what comes out."""

import os
from dataclasses import dataclass, field

import av

from edgegait import Pipeline

# More seeds make the scene tests a stress test.
SEEDS = range(int(os.environ.get("EDGEGAIT_TEST_SEEDS", "2")))


@dataclass
class Watched:
    pipeline: Pipeline
    events: list = field(default_factory=list)
    walks: list = field(default_factory=list)
    masks: list = field(default_factory=list)
    tracks: list = field(default_factory=list)
    moving: list = field(default_factory=list)

    @property
    def ends(self):
        return [event for event in self.events if event.type == "end"]

    @property
    def scored(self):
        return [event for event in self.ends if event.p_female is not None]


def watch(pictures, fps=25, times=None, config=None, keep_masks=True, model=None):
    walks = []
    watched = Watched(Pipeline(model, config, on_walk=walks.append), walks=walks)
    for index, picture in enumerate(pictures):
        seconds = index / fps if times is None else times[index]
        watched.events += watched.pipeline.process(picture, seconds)
        watched.tracks.append(watched.pipeline.tracks)
        watched.moving.append(watched.pipeline.camera_moving)
        if keep_masks:
            watched.masks.append(watched.pipeline.mask > 0)
    watched.events += watched.pipeline.flush()
    return watched


def watch_scene(scene, fps=25, **options):
    shots = list(scene.shots(fps))
    return shots, watch([shot.picture for shot in shots], fps, **options)


def read_video(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


def overlap(a, b):
    """The intersection over union of two boxes."""
    across = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0)
    down = max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0)
    return across * down / (a[2] * a[3] + b[2] * b[3] - across * down)


def track_on(tracks, box):
    """The id of the track that covers a true box best."""
    best = max(tracks, key=lambda track: overlap(track.box, box))
    assert overlap(best.box, box) > 0.4
    return best.id
