"""How well each front end's masks match the truth, so that speed is not read alone."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from edgegait.bench.stock import FrontEnd
from edgegait.frame import Frame, Pixels
from edgegait.pipeline import Pipeline

# CDnet's coding: up to 50 is background or shadow, 255 is foreground, and the rest is not scored.
_SHADOW = 50


def mask_scores(footage: Iterable[tuple[Frame, Pixels | None]]) -> dict[str, float]:
    """Each method's F-measure, pooled over the BGR frames whose truth is given."""
    pipeline = Pipeline()
    stock = {
        "stock front end": FrontEnd(),
        "stock front end, shadows removed": FrontEnd(shadows=True),
        "stock front end with KNN, shadows removed": FrontEnd("KNN", shadows=True),
    }
    counts = np.zeros((1 + len(stock), 2), np.int64)
    for frame, truth in footage:
        pipeline.process(frame)
        for front_end in stock.values():
            front_end(frame.pixels, frame.seconds)
        if truth is not None:
            masks = [pipeline.mask, *(front_end.mask for front_end in stock.values())]
            counts += _hits_and_errors(masks, truth)
    return {
        name: round(2 * hits / max(2 * hits + errors, 1), 3)
        for name, (hits, errors) in zip(["edgegait", *stock], counts.tolist(), strict=True)
    }


def _hits_and_errors(masks: Iterable[Pixels], truth: Pixels) -> NDArray[np.int64]:
    body, clear = truth == 255, truth <= _SHADOW
    rows = []
    for mask in masks:
        hits = np.count_nonzero(mask[body])
        rows.append((hits, np.count_nonzero(body) - hits + np.count_nonzero(mask[clear])))
    return np.array(rows)
