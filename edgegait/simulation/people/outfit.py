"""Hair, clothes and bags. Every style is open to both genders, at different odds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from edgegait.errors import InputError

CONDITIONS = ("normal", "bag", "coat")

# The odds of each style for (women, men).
_HAIR = {
    "cropped": (2, 37),
    "short": (13, 55),
    "bob": (25, 3.5),
    "long": (27, 1.5),
    "ponytail": (24, 2),
    "bun": (9, 1),
}
_TOPS = {"fitted": (25, 12), "shirt": (33, 38), "jacket": (36, 42), "padded": (6, 8)}
_LEGWEAR = {"slim": (38, 22), "loose": (40, 68), "shorts": (6, 8.5), "skirt": (13, 1.5)}
_COATS = {"jacket": (17, 22), "padded": (48, 50), "long": (35, 28)}
_BAGS = {"backpack": (30, 32), "shoulder": (45, 43), "hand": (25, 25)}
_HATS = {"none": (93, 91), "cap": (3, 5), "woollen": (4, 4)}

# Ranges of a top's ease, drape and hem; see Outfit.
_CUTS = {
    "fitted": ((0.002, 0.007), (0.2, 0.8), (-0.08, 0.03)),
    "shirt": ((0.005, 0.014), (0.6, 1.0), (-0.06, 0.1)),
    "jacket": ((0.011, 0.025), (0.75, 1.1), (-0.02, 0.12)),
    "padded": ((0.022, 0.042), (0.9, 1.2), (0.0, 0.18)),
    "long": ((0.014, 0.035), (0.6, 1.1), (0.18, 0.5)),
}
# Menswear is cut looser than womenswear.
_ROOMINESS = (0.75, 1.2)


@dataclass(frozen=True)
class Outfit:
    """Lengths are in metres."""

    hair: str
    hair_volume: float
    hair_length: float  # 0 to 1 within the style
    knot_height: float  # 0 at the nape to 1 at the crown
    hat: str
    ease: float  # how far the top stands off the body
    drape: float  # 0 follows the waist, 1 hangs straight past it
    hem: float  # how far below the hip joints the top ends
    flare: float
    shoulder_pad: float  # how far the seam stands out past the shoulder
    long_sleeves: bool
    collar: float
    hood: bool
    legwear: str
    leg_ease: float
    cuff: float  # the least radius of a trouser leg
    skirt_length: float  # below the hip joints
    sole: float
    heel: float
    bag: str
    bag_size: float
    bag_side: int
    bag_place: float  # -1 behind the hip to 1 in front of it


def random_outfit(gender: str, condition: str, rng: np.random.Generator) -> Outfit:
    """One state of `rng` gives the same hair, legwear and shoes in every condition."""
    if condition not in CONDITIONS:
        raise InputError(f"the condition must be one of {', '.join(CONDITIONS)}, not {condition!r}")
    male = int(gender == "male")

    def pick(styles: Mapping[str, tuple[float, float]]) -> str:
        odds = np.cumsum([pair[male] for pair in styles.values()])
        return list(styles)[int(np.searchsorted(odds, rng.uniform(0, odds[-1])))]

    def wearing(outfit: Outfit, top: str) -> Outfit:
        ease, drape, hem = (rng.uniform(*limits) for limits in _CUTS[top])
        # Padding is as thick on anyone.
        ease += min(ease, 0.016) * (_ROOMINESS[male] - 1)
        light = top in ("fitted", "shirt")
        return replace(
            outfit,
            ease=ease,
            drape=drape,
            hem=hem,
            flare=rng.uniform(-0.3, 1) * ease,
            shoulder_pad=rng.uniform(0, (0.25, 0.6)[male]) * min(ease, 0.025),
            long_sleeves=not light or rng.random() < 0.5,
            collar=rng.uniform(0, 0.008 if light else 1.2 * ease),
            hood=not light and rng.random() < 6 * ease,
        )

    hair, legwear = pick(_HAIR), pick(_LEGWEAR)
    loose = legwear in ("loose", "shorts")
    outfit = Outfit(
        hair=hair,
        hair_volume=rng.uniform(0.001, 0.01)
        if hair == "cropped"
        else rng.uniform(0.008, 0.023) + (0.004, 0)[male],
        hair_length=rng.random(),
        knot_height=rng.random(),
        hat=pick(_HATS),
        ease=0,
        drape=0,
        hem=0,
        flare=0,
        shoulder_pad=0,
        long_sleeves=True,
        collar=0,
        hood=False,
        legwear=legwear,
        leg_ease=_ROOMINESS[male] * rng.uniform(*(0.008, 0.022) if loose else (0.001, 0.008)),
        cuff=rng.uniform(0.058, 0.082) if loose else rng.uniform(0.038, 0.058),
        skirt_length=rng.uniform(0.25, 0.7),
        sole=rng.uniform(0.012, 0.03),
        heel=rng.uniform(0.02, 0.055) if rng.random() < (0.2, 0.02)[male] else 0,
        bag="none",
        bag_size=rng.uniform(0.7, 1.25),
        bag_side=int(rng.integers(2)),
        bag_place=rng.uniform(-1, 1),
    )
    outfit = wearing(outfit, pick(_TOPS))
    if condition == "coat":
        return wearing(outfit, pick(_COATS))
    return replace(outfit, bag=pick(_BAGS)) if condition == "bag" else outfit
