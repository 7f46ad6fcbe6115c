"""Pictures that are not a walker's GEI, for the walker forest to learn from."""

import cv2
import numpy as np

from edgegait.energy import HEIGHT, SHAPE, WIDTH
from edgegait.training.fitting.augmentation import CENTRE, Image, augment, smooth_noise


def impostors(energies: Image, rng: np.random.Generator) -> Image:
    """One picture per GEI that is not of a whole upright walker."""
    made = np.empty_like(energies)
    for index, energy in enumerate(energies):
        kind = rng.random()
        if kind < 0.15:
            made[index] = _texture(rng)
            continue
        image = _distorted(energy, rng) if kind < 0.45 else _object(rng)
        made[index] = augment(image[None], rng)[0] if rng.random() < 0.6 else image
    return made


def _texture(rng: np.random.Generator) -> Image:
    cells = np.exp(rng.uniform(0, np.log(SHAPE))).astype(int).tolist()
    contrast = rng.choice([0, 0.1, 0.3, 1])
    return np.asarray(rng.uniform(-0.2, 1.2) + contrast * smooth_noise(rng, *cells)).clip(0, 1)


def _distorted(energy: Image, rng: np.random.Generator) -> Image:
    """A walker upside down, fallen, halved, far too wide, inverted or faded away."""
    kind = rng.integers(7)
    if kind == 0:
        return energy[::-1].copy()
    if kind == 1:
        return 1 - energy
    if kind == 2:
        return energy * rng.uniform(0, 0.15)
    if kind == 3:
        turn = rng.uniform(40, 320)
        matrix = cv2.getRotationMatrix2D((CENTRE, HEIGHT / 2), turn, rng.uniform(1, 2.5))
    elif kind == 4:
        wide = rng.uniform(2.6, 5)
        matrix = np.array([[wide, 0, CENTRE * (1 - wide)], [0, 1, 0]])
    else:
        zoom = rng.uniform(1.9, 4)
        matrix = np.array(
            [[zoom, 0, CENTRE * (1 - zoom)], [0, zoom, (kind - 5) * HEIGHT * (1 - zoom)]]
        )
    return np.asarray(cv2.warpAffine(energy, matrix, (WIDTH, HEIGHT)))


def _object(rng: np.random.Generator) -> Image:
    """A box, ball, pole, cone or heap of shapes, of full height, as a GEI of it would be."""
    canvas = np.zeros(SHAPE, np.float32)
    half = int(np.exp(rng.uniform(np.log(2), np.log(90))))
    left, right, middle = WIDTH // 2 - half, WIDTH // 2 + half, (WIDTH // 2, HEIGHT // 2)
    kind = rng.integers(5)
    if kind == 0:
        cv2.rectangle(canvas, (left, 0), (right, HEIGHT), (1,), -1)
    elif kind == 1:
        cv2.ellipse(canvas, middle, (half, HEIGHT // 2), 0, 0, 360, (1,), -1)
    elif kind == 2:
        top, foot = rng.integers(0, 45, 2).tolist()
        corners = [(44 - top, 0), (44 + top, 0), (44 + foot, HEIGHT), (44 - foot, HEIGHT)]
        cv2.fillPoly(canvas, [np.array(corners, np.int32)], (1,))
    else:
        for _ in range(rng.integers(2, 9)):
            centre = rng.integers(0, (WIDTH, HEIGHT)).tolist()
            axes = rng.integers(4, 50, 2).tolist()
            cv2.ellipse(
                canvas, centre, axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0.5, 1.5),), -1
            )
    return np.asarray(cv2.GaussianBlur(canvas.clip(0, 1), (0, 0), rng.uniform(0.3, 4)))
