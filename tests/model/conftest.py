import numpy as np
import pytest
from model_parts import QUICK, figures

from edgegait.model.compiler import compile_model
from edgegait.training.fitting import fit


@pytest.fixture(scope="session")
def trained():
    return fit(figures(range(12)), QUICK)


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
