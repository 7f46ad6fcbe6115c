import dataclasses
import json

import pytest
from stick_figures import QUICK_SILHOUETTES

from edgegait.training import recipes
from edgegait.training.fitting import adaptation


@pytest.fixture
def printed(edgegait):
    """Run a command that must succeed; returns its JSON lines."""

    def run(*arguments):
        status, out, err = edgegait(*arguments)
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return run


@pytest.fixture
def quick_recipes(monkeypatch):
    """The presets with few trees and draws."""
    for name, recipe in recipes.PRESETS.items():
        quick = dataclasses.replace(
            recipe,
            boosting={0: recipes.Boosting(2, 0.3, 20)},
            parameters={**recipe.parameters, "min_child_weight": 0},
            coefficients=2,
            draws=min(recipe.draws, 200),
            shared_draws=300,
            silhouettes=recipe.silhouettes and QUICK_SILHOUETTES,
        )
        monkeypatch.setitem(recipes.PRESETS, name, quick)
    monkeypatch.setattr(adaptation, "DRAWS", 200)
    monkeypatch.setattr(adaptation, "SILHOUETTE_DRAWS", 1000)
