import dataclasses
import tarfile
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from edgegait.model import Model
from edgegait.model.boosters import TrainedModel
from edgegait.model.c_source import generate
from edgegait.model.compiler import largest_difference
from edgegait.model.library import SHIPPED, SHIPPED_FOLDER
from edgegait.simulation.population import population
from edgegait.sources.pictures import read_energy, read_masks
from edgegait.training.datasets import load
from edgegait.training.evaluation import answer
from edgegait.training.identity import known_walks
from edgegait.training.metrics import score

MODELS = Path(__file__).parents[2] / "models"


def not_people():
    row, column = np.mgrid[:128, :88]
    noise = np.random.default_rng(0).random((128, 88))
    walker = population([2_000_000], views=[90]).energies[0]
    wheels = np.hypot(row - 105, abs(column - 44) - 30) < 22
    return {
        "black": noise * 0,
        "white": noise * 0 + 1,
        "noise": noise,
        "pole": abs(column - 44) < 6,
        "door": abs(column - 44) < 24,
        "balloon": np.hypot((row - 64) / 64, (column - 44) / 30) < 1,
        "tree": (np.hypot(row - 40, column - 44) < 40) | (abs(column - 44) < 5),
        "car": wheels | ((row > 40) & (row < 100)) | ((row < 100) & (abs(column - 44) < 30)),
        "stripes": (column // 8) % 2 == 0,
        "upside down": walker[::-1],
    }


@pytest.fixture(scope="module")
def casia_b(data, tmp_path_factory):
    labels = data / "casia-b-labels/casia_b_gender.csv"
    return load(data / "casia-b-gei", labels, cache=tmp_path_factory.mktemp("cache")).samples


@pytest.mark.parametrize("name", SHIPPED)
class TestEach:
    def test_the_kept_c_and_the_installed_library_match_the_model(self, name):
        trained = TrainedModel.load(MODELS / f"{name}.model")
        with tarfile.open(MODELS / f"{name}.tar.gz") as archive:
            kept = {Path(one.name).name: archive.extractfile(one).read() for one in archive}
        assert all(kept[file] == code.encode() for file, code in generate(trained).items())
        assert Model.load(name).manifest == TrainedModel.load(name).manifest == trained.manifest
        (library,) = SHIPPED_FOLDER.glob(f"{name}.*so")
        assert largest_difference(trained, library.read_bytes()) < 1e-5

    def test_things_that_are_not_people_are_unfamiliar(self, name):
        model = Model.load(name)
        reasons = {thing: model.predict(picture).reason for thing, picture in not_people().items()}
        assert reasons == dict.fromkeys(reasons, "unfamiliar")

    def test_real_strangers_outdoors_are_familiar(self, name, data):
        # Side and oblique views: some frontal masks hold so much clutter that they are no GEIs.
        energies = map(read_energy, sorted(data.glob("casia-a-silhouettes/*/[04]*_1")))
        reasons = [one.reason for one in Model.load(name).predict_many(energies)]
        assert len(reasons) == 40
        assert "unfamiliar" not in reasons


@pytest.mark.parametrize("name", ["default", "open"])
class TestSilhouettes:
    def test_things_are_unfamiliar(self, name):
        model, things = Model.load(name), not_people()
        for thing in ("pole", "door", "balloon", "car", "upside down"):
            assert model.predict_silhouettes([things[thing]]).reason == "unfamiliar", thing

    def test_real_strangers_outdoors_are_familiar(self, name, data):
        model, folders = Model.load(name), data.glob("casia-a-silhouettes/*/[04]*_1")
        answers = [model.predict_silhouettes(islice(read_masks(one), 20, 23)) for one in folders]
        assert np.mean([one.p_female is not None for one in answers]) > 0.9

    @pytest.mark.parametrize("man", ["denis", "ido"])
    def test_three_frames_of_a_man_are_never_surely_a_womans(self, name, data, man):
        masks = np.load(data / f"weizmann/masks/{man}_walk.npz")["masks"]
        model, starts = Model.load(name), range(0, len(masks) - 3, 3)
        answers = [model.predict_silhouettes(masks[start : start + 3]) for start in starts]
        assert max(one.p_female or 0 for one in answers) < 0.9


def test_the_open_model_has_seen_no_research_data(casia_b):
    model, simulated = TrainedModel.load("open"), TrainedModel.load("simulated")
    assert [one.save_raw() for one in model.gait_forests] == [
        one.save_raw() for one in simulated.forests
    ]
    assert not casia_b.seen_by(model.manifest).any()
    assert len(known_walks(model.manifest)) <= 1999, "PA-100K's stills"


def test_the_simulated_model_earns_its_stored_score_on_real_people(casia_b):
    model = Model.load("simulated")
    normal = casia_b[casia_b.condition == "normal"]
    measured = score(normal, answer(model, normal).estimated)["balanced_accuracy"]
    assert measured == pytest.approx(model.manifest.scores["normal"]["balanced_accuracy"], abs=0.01)
    assert not casia_b.seen_by(model.manifest).any()


def test_the_default_model_knows_whom_it_has_seen(casia_b):
    for samples in (casia_b, dataclasses.replace(casia_b, origin="own")):
        assert samples.seen_by(Model.load().manifest).all()
