"""The masks of a few whole gait cycles, as a camera's background subtraction would give them."""

import numpy as np

from edgegait.frame import Pixels
from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.gait import Bone
from edgegait.simulation.people.person import Person
from edgegait.simulation.people.solids import placed
from edgegait.simulation.render.faults import Faults, degrade
from edgegait.simulation.render.outlines import EDGE, fill, fixed_point, outlines
from edgegait.simulation.viewpoint import Viewpoint

# A prime, so that no step repeats the poses of another.
FRAMES = 19
_MARGIN = 4
_WOBBLE = 0.008
_USUAL_STRIDE = 1.35


def silhouettes(
    person: Person, viewpoint: Viewpoint, faults: Faults, rng: np.random.Generator
) -> Pixels:
    """Masks (FRAMES, H, W) of 0 and 255, each centred on the walker."""
    cycles = max(round(viewpoint.span / _USUAL_STRIDE), 1)
    phases = rng.random() + (cycles * np.arange(FRAMES) + rng.normal(0, 0.15, FRAMES)) / FRAMES
    posed, links = person.ellipsoids(phases), person.solid.links
    if faults.shadow:
        links = np.vstack([links, posed.shape[1] + np.arange(2)])
        posed = np.concatenate([posed, _shadows(person, posed, faults.shadow)], axis=1)
    places = viewpoint.places(FRAMES)
    camera = viewpoint.camera
    ends = camera.relative([(*places.mean(0), z) for z in (0, person.body.stature)])
    focal = viewpoint.tall / float(np.ptp(ends[:, 1] / ends[:, 2]))
    corners = outlines(
        placed(posed, places, viewpoint.facing), links, camera, focal, faults.grow + EDGE
    )
    xs, ys = corners[..., 0], corners[..., 1]
    # Nobody holds quite the same line from step to step.
    xs += ys * rng.normal(0, _WOBBLE, (FRAMES, 1, 1)).astype(np.float32)
    low = np.stack([xs.min(axis=(1, 2)), ys.min(axis=(1, 2))], axis=1)
    high = np.stack([xs.max(axis=(1, 2)), ys.max(axis=(1, 2))], axis=1)
    width, height = np.ceil((high - low).max(axis=0)).astype(int) + 2 * _MARGIN
    shifts = np.round(np.array([width, height]) / 2 - (low + high) / 2)
    shifts[:, 1] += height * np.arange(FRAMES)
    xs += shifts[:, :1, None]
    ys += shifts[:, 1:, None]
    masks = np.zeros((FRAMES, height, width), np.uint8)
    fill(masks.reshape(-1, width), fixed_point(corners).reshape(-1, *corners.shape[2:]), 255)
    return degrade(masks, faults, rng)


def _shadows(person: Person, posed: Floats, radius: float) -> Floats:
    """A flat disc on the floor under each foot."""
    feet = [int(np.argmax(person.solid.bones == Bone.FOOT + side)) for side in (0, 1)]
    discs = np.zeros((len(posed), 2, 3, 4))
    discs[..., 0, 0] = discs[..., 1, 1] = radius
    discs[..., :2, 3] = 0.85 * posed[..., :2, 3][:, feet] + (0.06, 0)
    return discs
