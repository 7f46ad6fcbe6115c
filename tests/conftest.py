import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real footage."""
    if not os.environ.get("EDGEGAIT_DATA"):
        pytest.skip("EDGEGAIT_DATA is not set")
    return Path(os.environ["EDGEGAIT_DATA"])
