"""The shape of a dressed person, sculpted on the upright skeleton."""

import math

import numpy as np

from edgegait.simulation.people.body import Body
from edgegait.simulation.people.gait import BALL, HEEL, SIDES, TIP, Bone, Gait, joints
from edgegait.simulation.people.head import sculpt_head
from edgegait.simulation.people.outfit import Outfit
from edgegait.simulation.people.solids import Material, Sculpture, Solid

_TAU = 2 * math.pi


def figure(body: Body, gait: Gait, outfit: Outfit) -> Solid:
    return _Figure(body, gait, outfit).solid()


class _Figure(Sculpture):
    def __init__(self, body: Body, gait: Gait, outfit: Outfit) -> None:
        super().__init__()
        self.body, self.gait, self.outfit = body, gait, outfit
        self.joints = joints(body, gait).tolist()
        self.seat = -0.58 * body.hip_depth
        self._trunk()
        sculpt_head(self, body, gait, outfit)
        for side in (0, 1):
            self._leg(side)
            self._shoe(side)
            self._arm(side)
        if outfit.legwear == "skirt":
            self._skirt(Material.LEGWEAR, self.hips, outfit.skirt_length, 0.012)
        if outfit.hem > 0.12:
            self._skirt(Material.TOP, self.hem, outfit.hem, outfit.ease + outfit.flare)
        if outfit.bag != "none":
            self._bag()

    def _ring(self, z: float, back: float, front: float, half: float, thick: float = 0.012) -> int:
        bone = Bone.CHEST if z > self.body.waist_height else Bone.PELVIS
        return self.ball(bone, ((back + front) / 2, 0, z), ((front - back) / 2, half, thick))

    def _trunk(self) -> None:
        body, outfit, stoop, seat = self.body, self.outfit, self.gait.stoop, self.seat
        ease = outfit.ease
        hollow = seat + body.lumbar_hollow
        blades = hollow - body.upper_back - 0.15 * stoop
        # Thick clothes flatten the bust.
        bust = body.bust * max(1 - ease / 0.05, 0.4)
        ribs = blades + body.chest_depth - body.bust
        belly = hollow + body.waist_depth
        hips = (body.hip_height - 0.015, seat, seat + body.hip_depth, body.hip_breadth / 2)
        # Rows of height, back, front and half breadth.
        bare = np.array(
            [
                hips,
                (body.waist_height, hollow, belly, body.waist_breadth / 2),
                (
                    body.rib_height + 0.015,
                    hollow - 0.003,
                    0.55 * belly + 0.45 * ribs - 0.004,
                    body.waist_taper * (0.35 * body.waist_breadth + 0.16 * body.chest_breadth),
                ),
                (body.chest_height, blades, ribs, 0.55 * body.chest_breadth),
            ]
        )
        hem_height = body.hip_height - min(outfit.hem, 0.12)
        heights = np.array([hem_height, *bare[1:, 0]])
        heights[0] = min(hem_height, body.waist_height - 0.02)
        skin = np.stack([np.interp(heights, bare[:, 0], column) for column in bare.T[1:]], 1)
        outward = np.array([-1, 1, 1])
        # Cloth hangs from the chest and shoulder blades instead of following the waist.
        top = skin[-1] + (0, bust, 0)
        skin[0] += outward * outfit.flare
        skin[0, 1] += 0.6 * min(outfit.drape, 1) * max(max(top[1], belly) - skin[0, 1], 0)
        share = ((heights - heights[0]) / (heights[-1] - heights[0]))[:, None]
        slack = np.maximum((skin[0] + share * (top - skin[0]) - skin) * outward, 0)
        slack[-1] = 0
        cloth = skin + outward * (ease + outfit.drape * slack)
        rings = [self._ring(z, *sizes) for z, sizes in zip(heights, cloth.tolist(), strict=True)]

        upper = (body.chest_height + body.shoulder_height) / 2
        neck = body.neck_girth / _TAU
        nape = 0.6 * stoop - 0.035 - neck
        armpits = self._ring(
            upper,
            blades - ease + 0.002,
            ribs + ease - 0.018,
            0.58 * body.chest_breadth + ease,
            0.03,
        )
        shoulders = self._ring(
            body.shoulder_height - 0.016,
            0.55 * blades + 0.45 * nape - ease,
            0.35 * ribs + 0.65 * (nape + 2 * neck) + ease,
            0.37 * body.shoulder_breadth + ease / 2,
            0.02 + 0.6 * ease,
        )
        collar = outfit.collar + 0.004
        self.collar = self._ring(
            body.neck_height - 0.026 + collar + body.shoulder_slope,
            nape + 0.008 - collar,
            nape + 1.8 * neck + collar,
            neck + collar + max(2 * body.shoulder_slope, 0),
        )
        self.join(Material.TOP, *rings, armpits, shoulders, self.collar)
        self.hem = rings[0]
        slack_seat = outfit.leg_ease / 2
        self.hips = self._ring(
            hips[0], seat - slack_seat, hips[2] + slack_seat, hips[3] + slack_seat, 0.075
        )
        self.join(Material.LEGWEAR, self.hips, self._ring(*bare[1]))
        if bust > 0.01:
            size = 0.05 + ease
            breast = self.ball(
                Bone.CHEST,
                (ribs + bust - 0.05, 0, body.chest_height),
                (size, 0.45 * body.chest_breadth + ease, size),
            )
            self.join(Material.TOP, armpits, breast, rings[2])
        if outfit.hood:
            hood = self.ball(
                Bone.CHEST, (nape - 0.035, 0, body.neck_height - 0.03), (0.055, 0.105, 0.06)
            )
            self.join(Material.TOP, hood, armpits)

    def _leg(self, side: int) -> None:
        body, outfit = self.body, self.outfit
        y = self.joints[Bone.THIGH + side][1]
        trousers = outfit.legwear in ("slim", "loose")
        ease = 0 if outfit.legwear == "skirt" else outfit.leg_ease

        def section(bone: Bone, x: float, z: float, radius: float, thick: float) -> int:
            return self.ball(bone + side, (x, y, z), (1.05 * radius, 0.93 * radius, thick))

        def covered(girth: float, least: float) -> float:
            return max(girth / _TAU + ease / 2, least) if trousers else girth / _TAU

        thigh = section(Bone.THIGH, 0, body.crotch_height, body.thigh_girth / _TAU + ease, 0.11)
        middle = section(
            Bone.THIGH,
            0.008,
            0.45 * body.crotch_height + 0.55 * body.knee_height,
            (0.5 * body.thigh_girth + 0.5 * body.knee_girth) / _TAU + ease,
            0.02,
        )
        around_knee = covered(0.94 * body.knee_girth, outfit.cuff + 0.003)
        knee = section(Bone.SHANK, 0, body.knee_height, around_knee, around_knee)
        calf = section(
            Bone.SHANK, -0.014, 0.7 * body.knee_height, covered(body.calf_girth, outfit.cuff), 0.06
        )
        ankle = section(
            Bone.SHANK, 0, body.ankle_height + 0.01, covered(body.ankle_girth, outfit.cuff), 0.02
        )
        self.join(Material.SKIN if outfit.legwear == "skirt" else Material.LEGWEAR, thigh, middle)
        self.join(Material.LEGWEAR if trousers else Material.SKIN, middle, knee, calf, ankle)

    def _shoe(self, side: int) -> None:
        body, sole = self.body, self.outfit.sole
        y = self.joints[Bone.FOOT + side][1]
        length, half = body.foot_length, body.foot_breadth / 2 + 0.004
        heel = self.ball(
            Bone.FOOT + side,
            (HEEL * length + 0.035, y, 0.04 - sole - self.outfit.heel / 2),
            (0.048, 0.8 * half, 0.04),
        )
        instep = self.ball(Bone.FOOT + side, (0.01, y, body.ankle_height), (0.045, 0.036, 0.03))
        ball = self.ball(Bone.FOOT + side, (BALL * length, y, 0.028 - sole), (0.04, half, 0.028))
        tip = self.ball(
            Bone.TOES + side, (TIP * length - 0.025, y, 0.027 - sole), (0.032, 0.65 * half, 0.02)
        )
        self.join(Material.SHOES, instep, heel, ball, instep)
        self.join(Material.SHOES, ball, tip)

    def _arm(self, side: int) -> None:
        body, outfit = self.body, self.outfit
        x, y, top = self.joints[Bone.UPPER_ARM + side]
        bend = self.joints[Bone.FOREARM + side][2]
        cuff = bend - body.forearm_length
        deltoid = body.arm_girth / 6 + 0.3 * outfit.ease + outfit.shoulder_pad
        sleeve = outfit.ease if outfit.long_sleeves else 0

        def section(bone: Bone, z: float, radius: float) -> int:
            return self.ball(bone + side, (x, y, z), (1.08 * radius, 0.92 * radius, radius))

        shoulder = section(Bone.UPPER_ARM, top - 0.016, deltoid - 0.003)
        thick = 0.03 + 0.4 * outfit.ease + outfit.shoulder_pad
        ridge = self.ball(
            Bone.CHEST,
            (x - 0.003, 0.83 * y, body.shoulder_height - 0.008 + body.shoulder_slope / 2),
            (thick + 0.008, thick + 0.008, thick),
        )
        biceps = section(
            Bone.UPPER_ARM, 0.55 * top + 0.45 * bend, 0.92 * body.arm_girth / _TAU + outfit.ease
        )
        elbow = section(Bone.FOREARM, bend - 0.015, 0.95 * body.forearm_girth / _TAU + sleeve)
        wrist = section(Bone.FOREARM, cuff + 0.02, body.wrist_girth / _TAU + sleeve)
        hand = body.hand_length
        palm = self.ball(
            Bone.FOREARM + side, (x, y, cuff - 0.33 * hand), (0.2 * hand, 0.14 * hand, 0.29 * hand)
        )
        self.join(Material.TOP, self.collar, ridge, shoulder, biceps)
        self.join(Material.TOP if outfit.long_sleeves else Material.SKIN, biceps, elbow, wrist)
        self.join(Material.SKIN, section(Bone.FOREARM, cuff, body.wrist_girth / _TAU), palm)

    def _skirt(self, material: Material, waistband: int, length: float, ease: float) -> None:
        """Cloth that hangs from `waistband` and is stretched between the thighs."""
        body = self.body
        radius = body.thigh_girth / _TAU + ease + 0.012
        for drop in (0.6 * length, length):
            hems = [
                self.ball(
                    Bone.THIGH + side,
                    (
                        -0.01 - 0.08 * drop,
                        self.joints[Bone.THIGH + side][1],
                        body.hip_height - drop,
                    ),
                    (radius + 0.015, radius, 0.015),
                )
                for side in (0, 1)
            ]
            self.join(material, waistband, *hems, waistband)

    def _bag(self) -> None:
        body, outfit = self.body, self.outfit
        size, side = outfit.bag_size, outfit.bag_side
        if outfit.bag == "backpack":
            bone, deep = int(Bone.CHEST), 0.085 * size
            x = self.seat - outfit.ease - 0.6 * deep
            low = body.waist_height + 0.02 + 0.05 * outfit.bag_place
            top = self.ball(bone, (x + 0.01, 0, low + 0.28 * size), (0.7 * deep, 0.12, 0.07))
            bottom = self.ball(bone, (x - 0.005, 0, low), (deep, 0.16 * size, 0.07))
            self.join(Material.BAG, top, bottom)
            return
        if outfit.bag == "hand":
            bone = Bone.FOREARM + side
            x, y, z = self.joints[bone]
            z -= body.forearm_length + 0.6 * body.hand_length + 0.17 * size
        else:
            bone, x = Bone.PELVIS, 0.14 * outfit.bag_place - 0.04
            y = SIDES[side] * (body.hip_breadth / 2 + 0.035 - 0.06 * abs(outfit.bag_place))
            z = body.hip_height + 0.25 * (1.05 - size)
        corners = [
            self.ball(
                bone, (x + along * size, y, z + up * size), (0.06 * size, 0.055 * size, 0.07 * size)
            )
            for along, up in ((-0.1, -0.065), (0.1, -0.065), (0.09, 0.06), (-0.09, 0.06))
        ]
        self.join(Material.BAG, *corners, corners[0], corners[2])
