"""How a person carries themselves, and the pose of their skeleton through a gait cycle.

A body's own axes are x forward, y to its left and z up, from the floor between its feet.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from edgegait.simulation.arrays import Floats
from edgegait.simulation.people.body import Body


class Bone(IntEnum):
    """A limb's bone is the left one; the right is the next number."""

    PELVIS = 0
    CHEST = 1
    HEAD = 2
    THIGH = 3
    SHANK = 5
    FOOT = 7
    TOES = 9
    UPPER_ARM = 11
    FOREARM = 13


BONES = 15
SIDES = np.array([1.0, -1.0])

# Typical adult angles in degrees, at each twentieth of a cycle from heel strike: the thigh ahead
# of the vertical, the knee's bend, and the sole's slope with the toes up.
_THIGH = (23, 22, 20, 16, 11, 5, 0, -5, -10, -14, -17, -16, -10, 0, 10, 18, 24, 26, 25, 23)
_KNEE = (4, 11, 16, 17, 15, 11, 8, 6, 5, 7, 12, 22, 37, 53, 62, 61, 51, 34, 15, 3)
_SOLE = (22, 9, 1, 0, 0, 0, -1, -2, -5, -9, -18, -34, -56, -69, -60, -43, -25, -7, 11, 22)
_HARMONICS = np.fft.rfft([_THIGH, _KNEE, _SOLE])[:, :8].T / 10 * np.r_[0.5, np.ones(7)][:, None]

# The ends of the sole, as shares of the foot's length ahead of the ankle.
HEEL, BALL, TIP = -0.24, 0.5, 0.8


@dataclass(frozen=True)
class Gait:
    """Angles are in degrees and lengths in metres. Pairs are for (left, right)."""

    period: float
    reach: float  # the swing of the legs, 1 for the typical adult
    knee_lift: float
    crouch: float
    foot_roll: float
    leg_bias: float  # how far ahead of the hips the legs swing
    step_width: float
    toe_out: float
    pelvis_turn: float
    pelvis_drop: float
    sway: float
    shoulder_turn: float
    shoulder_rock: float
    lean: float
    side_lean: float
    stoop: float  # how far the head is carried ahead of the shoulders
    nod: float
    glance: float  # how far the head is turned to the left
    head_tilt: float
    shoulders_forward: float
    arm_swing: tuple[float, float]
    arm_bias: tuple[float, float]
    elbow_bend: tuple[float, float]
    elbow_swing: tuple[float, float]
    elbows_out: float
    forearms_out: float
    arms_across: float  # how far the forearms turn in across the body


def random_gait(gender: str, body: Body, rng: np.random.Generator) -> Gait:
    """Most differences between the genders are within one standard deviation."""

    def draw(women: float, men: float, spread: float) -> float:
        return (men if gender == "male" else women) + spread * min(max(rng.normal(), -2.5), 2.5)

    def pair(middle: float, spread: float) -> tuple[float, float]:
        return middle + rng.normal(0, spread), middle + rng.normal(0, spread)

    old = max(body.age - 50, 0) / 30
    haste = draw(0, 0, 1) - old
    vigour = float(np.exp(draw(0.02, -0.03, 0.36) + 0.12 * haste))
    swing = vigour * np.exp(pair(0, 0.25))
    return Gait(
        period=draw(1.03, 1.09, 0.05) - 0.05 * haste,
        reach=draw(1.03, 1.03, 0.065) + 0.06 * haste,
        knee_lift=draw(1, 1, 0.06),
        crouch=draw(-3, -2.5, 2.5) + 2 * old,
        foot_roll=draw(0.95, 1, 0.12),
        leg_bias=draw(1.5, 1.5, 2),
        step_width=draw(0.09, 0.11, 0.025) + 0.003 * (body.bmi - 22),
        toe_out=draw(5, 9, 4.5),
        pelvis_turn=draw(5.5, 4.5, 1.5),
        pelvis_drop=draw(4.5, 3, 1.2),
        sway=draw(0.022, 0.027, 0.006),
        shoulder_turn=draw(4.2, 4.2, 1.5),
        shoulder_rock=draw(0.7, 1.4, 0.7),
        lean=draw(0, 1.4, 2.2) + 3 * old,
        side_lean=draw(0, 0, 0.7),
        stoop=draw(0.029, 0.04, 0.013) + 0.02 * old,
        nod=draw(0, 0, 6.5),
        glance=draw(0, 0, 10),
        head_tilt=draw(0, 0, 2.5),
        shoulders_forward=draw(-0.026, -0.028, 0.01),
        arm_swing=(min(15 * swing[0], 30), min(13 * swing[1], 30)),
        arm_bias=pair(draw(-0.5, -1, 3.5), 1.5),
        elbow_bend=pair(draw(16, 16.5, 5.5), 3),
        elbow_swing=(min(11 * swing[0], 26), min(10 * swing[1], 26)),
        elbows_out=draw(1, 4.7, 2),
        forearms_out=draw(1, -3.5, 4.5),
        arms_across=draw(21, 26, 13),
    )


def joints(body: Body, gait: Gait) -> Floats:
    """Where each bone turns, (BONES, 3), with the body upright and its limbs straight down."""
    hip = 0.25 * body.hip_breadth
    deltoid = body.arm_girth / 6
    shoulder = body.shoulder_breadth / 2 - deltoid
    forward = 0.4 * gait.stoop + gait.shoulders_forward
    left = {
        Bone.THIGH: (0, hip, body.hip_height),
        Bone.SHANK: (0, hip, body.knee_height),
        Bone.FOOT: (0, hip, body.ankle_height),
        Bone.TOES: (BALL * body.foot_length, hip, 0),
        Bone.UPPER_ARM: (forward, shoulder, body.shoulder_height - deltoid + 0.008),
        Bone.FOREARM: (forward, shoulder, body.shoulder_height - body.upper_arm_length + 0.01),
    }
    places = [
        (0, 0, body.hip_height),
        (-0.02, 0, body.waist_height),
        (gait.stoop - 0.02, 0, body.stature - 0.75 * body.head_height),
        *((x, side * y, z) for x, y, z in left.values() for side in SIDES),
    ]
    return np.array(places)


def pose(body: Body, gait: Gait, phases: Floats, effort: float = 1.0) -> Floats:
    """Each bone's motion from the upright body, as (phases, BONES, 3, 4) affine maps.

    A phase counts cycles from the left heel's strike. With no `effort` the person stands.
    """
    rest = joints(body, gait)
    turns = _rotations(np.radians(_angles(body, gait, phases, effort)))
    places = np.empty((len(phases), BONES, 3))
    places[:, Bone.PELVIS] = rest[Bone.PELVIS]
    places[:, Bone.PELVIS, 1] = effort * gait.sway * np.sin(2 * np.pi * (phases - 0.05))
    for bones, parents in _CHAIN:
        offsets = (rest[bones] - rest[parents])[..., None]
        places[:, bones] = places[:, parents] + (turns[:, parents] @ offsets)[..., 0]

    feet = slice(Bone.FOOT, Bone.FOOT + 2)
    sole = np.array([[HEEL * body.foot_length, BALL * body.foot_length], [0, 0], [0, 0]])
    sole[2] = -body.ankle_height
    lowest = (places[:, feet, 2:] + turns[:, feet, 2] @ sole).min(axis=(1, 2))
    places[..., 2] -= lowest[:, None]
    return np.concatenate([turns, places[..., None] - turns @ rest[..., None]], axis=-1)


def stride(body: Body, gait: Gait) -> float:
    """The distance that one cycle covers: twice that from one heel's print to the other's."""
    rest, motions = joints(body, gait), pose(body, gait, np.zeros(1))[0]
    heel = motions[Bone.FOOT, 0] @ (HEEL * body.foot_length, rest[Bone.FOOT, 1], 0, 1)
    ball = motions[Bone.TOES + 1, 0] @ (*rest[Bone.TOES + 1], 1)
    return 2 * float(heel - ball + (BALL - HEEL) * body.foot_length)


def _both(bone: Bone) -> list[int]:
    return [bone, bone + 1]


_CHAIN: tuple[tuple[list[int], list[int]], ...] = (
    ([Bone.CHEST, *_both(Bone.THIGH)], [Bone.PELVIS] * 3),
    ([Bone.HEAD, *_both(Bone.UPPER_ARM), *_both(Bone.SHANK)], [Bone.CHEST] * 3 + _both(Bone.THIGH)),
    (_both(Bone.FOREARM) + _both(Bone.FOOT), _both(Bone.UPPER_ARM) + _both(Bone.SHANK)),
    (_both(Bone.TOES), _both(Bone.FOOT)),
)


def _angles(body: Body, gait: Gait, phases: Floats, effort: float) -> Floats:
    """Each bone's (roll, pitch, yaw) in the body's axes. Pitch swings a hanging limb forward."""
    cycle = 2 * np.pi * (phases[:, None] + (0, 0.5))
    curves = effort * (np.exp(1j * cycle[..., None] * np.arange(8)) @ _HARMONICS).real
    thigh = gait.reach * curves[..., 0] + gait.leg_bias + gait.crouch / 2
    knee = gait.knee_lift * (0.6 + 0.4 * gait.reach) * curves[..., 1] + gait.crouch
    sole = (0.4 + 0.6 * gait.reach) * curves[..., 2]
    sole *= np.where(sole > 0, gait.foot_roll, 1)
    step, sway = effort * np.cos(cycle[:, 0]), effort * np.sin(cycle[:, 0] - 0.3)
    arm = -effort * np.cos(cycle + 0.05)
    forearm = -effort * np.cos(cycle - 0.2)
    # The legs slant so that the feet keep to their own lines while the hips sway above them.
    offset = SIDES * (gait.step_width / 2 - 0.25 * body.hip_breadth) - gait.sway * sway[:, None]
    slant = np.degrees(offset / body.hip_height)
    clearance = SIDES * np.maximum(curves[..., 1] - 20, 0) / 25
    hang = (body.hip_breadth - body.shoulder_breadth) / 2 + body.arm_girth / 6 + 0.045
    spread = max(np.degrees(hang / (body.shoulder_height - body.hip_height)), 4) + gait.elbows_out

    angles = np.zeros((len(phases), BONES, 3))
    roll, pitch, yaw = angles[..., 0], angles[..., 1], angles[..., 2]
    roll[:, Bone.PELVIS] = effort * gait.pelvis_drop * np.sin(cycle[:, 0] + 0.6)
    pitch[:, Bone.PELVIS] = -gait.lean / 2
    yaw[:, Bone.PELVIS] = -gait.pelvis_turn * step
    roll[:, Bone.CHEST] = gait.side_lean - gait.shoulder_rock * sway
    pitch[:, Bone.CHEST] = -gait.lean - 0.7 * effort * np.cos(2 * cycle[:, 0] - 1)
    yaw[:, Bone.CHEST] = gait.shoulder_turn * step
    roll[:, Bone.HEAD] = gait.side_lean + gait.head_tilt
    yaw[:, Bone.HEAD] = gait.glance
    pitch[:, Bone.HEAD] = -gait.nod
    roll[:, _both(Bone.THIGH)] = slant + 0.5 * clearance
    pitch[:, _both(Bone.THIGH)] = thigh
    roll[:, _both(Bone.SHANK)] = slant + clearance
    pitch[:, _both(Bone.SHANK)] = thigh - knee
    pitch[:, _both(Bone.FOOT)] = sole
    # The toes stay on the floor while the heel rises, and straighten once they leave it.
    lifted = np.clip((cycle / (2 * np.pi) % 1 - 0.56) / 0.1, 0, 1)
    pitch[:, _both(Bone.TOES)] = np.where(sole > 0, sole, sole * lifted)
    yaw[:, _both(Bone.FOOT) + _both(Bone.TOES)] = np.tile(SIDES * gait.toe_out, 2)
    upper_arm = gait.arm_bias + arm * gait.arm_swing
    bend = gait.elbow_bend + forearm * gait.elbow_swing
    roll[:, _both(Bone.UPPER_ARM)] = SIDES * (spread + 2)
    pitch[:, _both(Bone.UPPER_ARM)] = upper_arm
    roll[:, _both(Bone.FOREARM)] = SIDES * (spread + gait.forearms_out)
    pitch[:, _both(Bone.FOREARM)] = upper_arm + np.maximum(bend, 4)
    yaw[:, _both(Bone.FOREARM)] = -SIDES * gait.arms_across
    return angles


def _rotations(angles: Floats) -> Floats:
    """Pitch, then roll, then yaw."""
    cr, cp, cy = np.moveaxis(np.cos(angles), -1, 0)
    sr, sp, sy = np.moveaxis(np.sin(angles), -1, 0)
    entries = (
        *(cy * cp + sy * sr * sp, -sy * cr, sy * sr * cp - cy * sp),
        *(sy * cp - cy * sr * sp, cy * cr, -sy * sp - cy * sr * cp),
        *(cr * sp, sr, cr * cp),
    )
    return np.stack(entries, axis=-1).reshape(*angles.shape[:-1], 3, 3)
