"""How well each front end's masks match the truth, so that speed is not read alone."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from edgegait.bench.stock import FrontEnd
from edgegait.frame import Frame, Pixels
from edgegait.pipeline import Pipeline

Mask = NDArray[np.uint8 | np.bool_]

# CDnet's coding: up to 50 is background or shadow, 255 is foreground, and the rest is not scored.
_SHADOW = 50


def mask_scores(footage: Iterable[tuple[Frame, Pixels | None]]) -> dict[str, float]:
    """Each method's F-measure, pooled over the BGR frames whose truth is given."""
    pipeline = Pipeline()
    stock = {
        "stock front end": FrontEnd(),
        "stock, no shadow test": FrontEnd(shadows=False),
        "stock, KNN": FrontEnd("KNN"),
    }
    counts = np.zeros((1 + len(stock), 2), np.int64)
    for frame, truth in footage:
        pipeline.process(frame)
        for front_end in stock.values():
            front_end(frame.pixels, frame.seconds)
        if truth is not None:
            masks = [pipeline.mask, *(front_end.mask for front_end in stock.values())]
            counts += [hits_and_errors(mask, truth) for mask in masks]
    rows = zip(["edgegait", *stock], counts.tolist(), strict=True)
    return {name: round(_score(*row), 3) for name, row in rows}


def f_measure(masks: Iterable[Mask], truths: Iterable[Pixels]) -> float:
    """Pooled over the frames."""
    counts = [hits_and_errors(*pair) for pair in zip(masks, truths, strict=True)]
    return _score(*np.sum(counts, axis=0).tolist())


def hits_and_errors(mask: Mask, truth: Pixels) -> tuple[int, int]:
    found, body = mask > 0, truth == 255
    errors = (body & ~found) | (found & (truth <= _SHADOW))
    return int(np.count_nonzero(found & body)), int(np.count_nonzero(errors))


def _score(hits: int, errors: int) -> float:
    return 2 * hits / max(2 * hits + errors, 1)
