"""How silhouettes are altered before the forests learn from them."""

import numpy as np

from edgegait.training.fitting.silhouette_draws import tilted


def test_another_camera_height_moves_the_waist_but_not_the_crown_or_the_feet():
    body = np.zeros((128, 88), np.uint8)
    body[:64, 24:64], body[64:, 40:48] = 255, 255
    changed = tilted(np.tile(body, (200, 1, 1)), np.random.default_rng(0)) > 127
    waists, crowns = changed[:, :, 32].sum(1), changed[:, 0].sum(1)
    assert changed[:, [0, 126], 43].all()
    assert waists.min() < 58 < waists.mean() < 64 < 68 < waists.max()
    # Longer legs go with a narrower head.
    assert np.corrcoef(waists, crowns)[0, 1] > 0.9
