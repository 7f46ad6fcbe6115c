"""The material that training pictures are made of. All of it allows commercial use."""

from collections.abc import Sequence

import cv2
import numpy as np
import skimage.data

from edgegait.training.networks import scenery, sprites
from edgegait.training.networks.examples import Stock
from edgegait.training.networks.teacher import TALL, Lesson

# The CC0 and public-domain photographs without people that scikit-image's wheel holds.
_PHOTOS = ("brick", "grass", "gravel", "coffee", "chelsea", "rocket", "text", "hubble_deep_field")
_SIMULATED, _BENT, _THINGS, _BACKGROUNDS, _MOSAICS = 1200, 280, 2500, 1400, 10


def gather(lessons: Sequence[Lesson], seed: int) -> Stock:
    rng = np.random.default_rng(seed)
    real = [sprites.from_lesson(sprites.with_crown(one)) for one in lessons if one.whole]
    people = 2 * real + [sprites.reshaped(sprite, rng) for sprite in 3 * real]
    people += [sprites.simulated(index, rng) for index in range(_SIMULATED)]
    people += [sprites.bent(people[index], rng) for index in rng.permutation(len(people))[:_BENT]]
    photos = []
    for name in _PHOTOS:
        photo = getattr(skimage.data, name)()
        code = cv2.COLOR_GRAY2BGR if photo.ndim == 2 else cv2.COLOR_RGB2BGR
        photos.append(sprites.to_yuv(np.asarray(cv2.cvtColor(photo, code))))
    # Streets as real cameras see them, with the person painted out.
    streets = [sprite.behind[-TALL:, :, :3] for sprite in real if sprite.behind is not None]
    photos += [np.hstack(streets[start::40][:8]) for start in range(_MOSAICS)]
    # Upside down, stills are no longer people, but have all of a real picture's texture.
    upturned = [sprites.to_yuv(one.picture[::-1]) for one in lessons if not one.whole]
    photos += [np.hstack(upturned[start::40][:10]) for start in range(_MOSAICS)]
    things = [scenery.thing(rng, photos, real) for _ in range(_THINGS)]
    return Stock(people, things, [scenery.background(rng, photos) for _ in range(_BACKGROUNDS)])
