"""How well masks match the truth."""

import numpy as np

# CDnet's coding: up to 50 is background or shadow, 255 is foreground, and the rest is not scored.
SHADOW = 50


def f_measure(masks, truths):
    """Pooled over the frames."""
    hits = errors = 0
    for mask, truth in zip(masks, truths, strict=True):
        found, body = mask > 0, truth == 255
        hits += np.count_nonzero(found & body)
        errors += np.count_nonzero((body & ~found) | (found & (truth <= SHADOW)))
    return 2 * hits / max(2 * hits + errors, 1)
