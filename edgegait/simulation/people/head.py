"""The neck, head, hair and hat."""

import math

from edgegait.simulation.people.body import Body
from edgegait.simulation.people.gait import Bone, Gait, joints
from edgegait.simulation.people.outfit import Outfit
from edgegait.simulation.people.solids import Material, Sculpture, Triple


def sculpt_head(sculpture: Sculpture, body: Body, gait: Gait, outfit: Outfit) -> None:
    join = sculpture.join
    middle = float(joints(body, gait)[Bone.HEAD, 0]) + 0.012
    long, wide, tall = body.head_length / 2, body.head_breadth / 2, body.head_height
    neck = body.neck_girth / (2 * math.pi)
    volume, length = outfit.hair_volume, outfit.hair_length

    def on_head(ahead: float, below_crown: float, radii: Triple) -> int:
        return sculpture.ball(Bone.HEAD, (middle + ahead, 0, body.stature - below_crown), radii)

    def on_back(drop: float, radii: Triple) -> int:
        """Hair that lies on the back, `drop` below the base of the neck."""
        x = 0.6 * gait.stoop - 0.03 - neck - min(0.45 * max(drop, 0), 0.05) - outfit.ease
        return sculpture.ball(Bone.CHEST, (x, 0, body.neck_height - drop), radii)

    throat = sculpture.ball(
        Bone.CHEST, (0.6 * gait.stoop - 0.035, 0, body.neck_height - 0.03), (neck, neck, 0.02)
    )
    join(Material.SKIN, throat, on_head(-0.015, 0.7 * tall, (neck, 0.97 * neck, 0.02)))
    face = on_head(0.18 * long, 0.52 * tall, (0.82 * long, 0.96 * wide, 0.3 * tall))
    chin = on_head(0.55 * long, 0.87 * tall, (0.4 * long, 0.55 * wide, 0.13 * tall))
    join(Material.SKIN, face, chin)

    tied = outfit.hair in ("ponytail", "bun")
    if tied:
        volume *= 0.55
    skull = (long + 0.55 * volume, wide + 0.8 * volume, 0.38 * tall + 0.55 * volume)
    scalp = on_head(-0.003, 0.38 * tall, skull)
    # A head is squarer on top than any one ellipsoid.
    top = on_head(0, 0.2 * tall, (0.87 * skull[0], 0.9 * skull[1], 0.2 * tall + 0.45 * volume))
    if outfit.hair == "bob":
        radii = (0.85 * long, skull[1] + 0.4 * volume, 0.035)
        ends = [on_head(-0.015, (0.72 + 0.33 * length) * tall, radii)]
    elif outfit.hair == "long":
        ends = [
            on_head(-0.025, 0.95 * tall, (0.8 * long, skull[1] + 0.6 * volume, 0.04)),
            on_back(0.02 + 0.2 * length, (0.03, wide + volume, 0.04)),
        ]
    else:
        nape = 0.56 * tall + 1.5 * length * volume
        ends = [on_head(-0.4 * long, nape, (0.55 * long + 0.3 * volume, 0.95 * wide, 0.04))]
    join(Material.HAIR, top, scalp, *ends)
    if tied:
        knot = 0.028 + volume if outfit.hair == "ponytail" else 0.035 + volume
        drop = (0.7 - 0.55 * outfit.knot_height) * tall
        tie = on_head(-long - 0.5 * knot, drop, (knot, knot, knot))
        tail = on_head(-long - 0.035, drop + 0.08 + 0.18 * length, (0.012 + knot / 2, knot, 0.03))
        join(Material.HAIR, tie, tail if outfit.hair == "ponytail" else tie)

    if outfit.hat != "none":
        crown = on_head(0, 0.25 * tall, (long + 0.015, wide + 0.014, 0.25 * tall + 0.018))
        if outfit.hat == "cap":
            tip = on_head(long + 0.02, 0.36 * tall, (0.055, 0.07, 0.008))
        else:
            tip = on_head(-0.02, 0.01, (0.05, 0.045, 0.045))
        join(Material.BAG, crown, tip)
