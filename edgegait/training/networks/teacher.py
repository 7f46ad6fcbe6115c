"""Outlines of people in stills, from MediaPipe's pose model (Apache-2.0)."""

import zipfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from edgegait._native.people import without_c_messages
from edgegait.errors import InputError
from edgegait.frame import Pixels

SIDE, TALL = 256, 208
_MEMBER = "mediapipe/modules/pose_landmark/pose_landmark_full.tflite"
_NOSE, _SHOULDERS, _HIPS, _ANKLES = 0, [11, 12], [23, 24], [27, 28]


class Lesson(NamedTuple):
    """A still scaled to `TALL` rows and its true shape, with the person's share of each pixel.

    `view` is the way that they face, and `whole` whether they stand upright from head to feet.
    """

    picture: Pixels
    cover: Pixels
    view: int
    whole: bool


class Teacher:
    """Takes the wheel of mediapipe 0.10.21, which need not be installed."""

    def __init__(self, wheel: Path) -> None:
        try:
            with zipfile.ZipFile(wheel) as archive:
                content = archive.read(_MEMBER)
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"{wheel} is not the wheel of mediapipe 0.10.21: {error}") from error
        self._model = Interpreter(model_content=content, num_threads=1)
        without_c_messages(self._model.allocate_tensors)
        self._input = self._model.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._model.get_output_details()]

    def outline(self, still: Pixels, stretch: float = 1.0) -> Lesson:
        width = min(round(still.shape[1] * stretch * TALL / still.shape[0]), SIDE)
        picture = cv2.resize(still, (width, TALL), interpolation=cv2.INTER_CUBIC).astype(np.uint8)
        top, left = (SIDE - TALL) // 2, (SIDE - width) // 2
        window = np.s_[top : top + TALL, left : left + width]
        square = np.full((SIDE, SIDE, 3), 0.5, np.float32)
        square[window] = picture[..., ::-1] / np.float32(255)
        self._model.set_tensor(self._input, square[None])
        self._model.invoke()
        marks, presence, logits, _, joints = map(self._model.get_tensor, self._outputs)
        cover = (127.5 + 127.5 * np.tanh(logits[0, ..., 0][window] / 2)).astype(np.uint8)
        whole = presence.item() > 0.5 and _is_whole(cover, marks.reshape(-1, 5)[:, 1] - top)
        return Lesson(picture, cover, _facing(joints.reshape(-1, 3)), whole)


def _facing(joints: NDArray[np.float32]) -> int:
    """From the line that joins the right shoulder and hip to the left ones."""
    left, right = (joints[[_SHOULDERS[side], _HIPS[side]]].sum(0) for side in (0, 1))
    across, _, away = left - right
    return round(float(np.degrees(np.arctan2(-away, across)))) % 360


def _is_whole(cover: Pixels, rows: NDArray[np.float32]) -> bool:
    body = cover > 127
    filled = np.flatnonzero(body.any(1))
    if len(filled) < 0.55 * TALL:
        return False
    height = filled[-1] + 1 - filled[0]
    nose, hips, ankles = (
        (np.max(rows[joint]) - filled[0]) / height for joint in (_NOSE, _HIPS, _ANKLES)
    )
    doubtful = ((cover > 40) & (cover < 215)).sum() / body.sum()
    return bool(
        0.02 < nose < 0.2
        and 0.4 < hips < 0.64
        and 0.84 < ankles < 1.06
        and 0.12 < body.sum() / height**2 < 0.34
        and doubtful < 0.3
    )
