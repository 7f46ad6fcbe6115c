import numpy as np
import pytest
from stick_figures import figures, quick_model

from edgegait.model.compiler import compile_model


@pytest.fixture(scope="session")
def trained():
    return quick_model()


@pytest.fixture(scope="session")
def library(trained):
    return compile_model(trained)


@pytest.fixture
def model_path(trained, tmp_path):
    trained.save(tmp_path / "small.model")
    return tmp_path / "small.model"


@pytest.fixture
def library_path(library, tmp_path):
    (tmp_path / "small.so").write_bytes(library)
    return tmp_path / "small.so"


@pytest.fixture(scope="session")
def strangers():
    return figures(np.arange(100, 120))
