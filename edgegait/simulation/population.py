"""Many simulated people, seen from many places, as labelled GEIs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgegait.energy import gei
from edgegait.frame import Pixels
from edgegait.simulation.people.outfit import CONDITIONS
from edgegait.simulation.people.person import Person
from edgegait.simulation.render.faults import Faults, random_faults
from edgegait.simulation.silhouettes import silhouettes
from edgegait.simulation.viewpoint import Mounting, Viewpoint, random_viewpoint

_CONDITION_ODDS = (0.6, 0.2, 0.2)


@dataclass(frozen=True)
class Sighting:
    """One walk by one person, as masks (frames, H, W)."""

    person: Person
    condition: str
    viewpoint: Viewpoint
    masks: Pixels

    def energy(self) -> Pixels:
        """The GEI as a grey picture (128, 88)."""
        return (gei(self.masks) * 255 + 0.5).astype(np.uint8)


@dataclass(frozen=True)
class Population:
    """One row per walk. `person` is the seed of `Person.random`."""

    energies: Pixels
    person: NDArray[np.int64]
    female: NDArray[np.bool_]
    view: NDArray[np.int16]
    condition: NDArray[np.str_]
    camera_height: NDArray[np.float32]


def sightings(
    seed: int,
    views: int | Sequence[int] = 4,
    *,
    mounting: Mounting | None = None,
    condition: str | None = None,
    clean: bool = False,
) -> Iterator[Sighting]:
    """The walks of the person with this seed.

    `views` lists the angles, or counts random ones spread over 0 to 180. Unless `condition` is
    given, a fifth of the walks are with a bag and a fifth in a coat. `clean` masks have no faults.
    """
    rng = np.random.default_rng([seed, 2])
    if isinstance(views, int):
        views = [int((part + rng.random()) * 181 / views) for part in range(views)]
    dressed: dict[str, Person] = {}
    for view in views:
        worn = condition or CONDITIONS[rng.choice(len(CONDITIONS), p=_CONDITION_ODDS)]
        if worn not in dressed:
            dressed[worn] = Person.random(seed, condition=worn)
        viewpoint = random_viewpoint(view % 360, mounting or Mounting(), rng)
        faults = Faults() if clean else random_faults(viewpoint.tall, rng)
        masks = silhouettes(dressed[worn], viewpoint, faults, rng)
        yield Sighting(dressed[worn], worn, viewpoint, masks)


def population(
    seeds: Sequence[int],
    views: int | Sequence[int] = 4,
    *,
    mounting: Mounting | None = None,
    condition: str | None = None,
) -> Population:
    """The GEIs of `sightings` for each seed. Even seeds are women and odd seeds men.

    A person's rows depend on their seed alone, so ranges can be made apart and joined.
    """
    count = len(seeds) * (views if isinstance(views, int) else len(views))
    made = Population(
        energies=np.empty((count, 128, 88), np.uint8),
        person=np.empty(count, np.int64),
        female=np.empty(count, bool),
        view=np.empty(count, np.int16),
        condition=np.empty(count, np.array(CONDITIONS).dtype),
        camera_height=np.empty(count, np.float32),
    )
    walks = (
        walk
        for seed in seeds
        for walk in sightings(seed, views, mounting=mounting, condition=condition)
    )
    for row, walk in enumerate(walks):
        made.energies[row] = walk.energy()
        made.person[row] = walk.person.seed
        made.female[row] = walk.person.gender == "female"
        made.view[row] = walk.viewpoint.view
        made.condition[row] = walk.condition
        made.camera_height[row] = walk.viewpoint.camera.height
    return made
