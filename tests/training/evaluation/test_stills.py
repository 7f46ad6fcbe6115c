"""Training on stills, and on several data sets at once."""

import cv2
import numpy as np
import pytest
from made_up import volunteers
from stick_figures import figures, outlined_model

from edgegait.model.boosters import TrainedModel
from edgegait.simulation import Person, crossing
from edgegait.training import metrics
from edgegait.training.datasets import load
from edgegait.training.evaluation import answer
from edgegait.training.fitting import adapt

pytestmark = pytest.mark.usefixtures("quick_recipes")


def photograph(folder, people, sites):
    """Two stills of each simulated person, from one camera. Even people are women."""
    folder.mkdir()
    rows = ["file,person,site,camera,gender,stretch"]
    for person in people:
        scene = crossing(60, 130, size=(200, 180), person=Person.random(person), shadow=0)
        for take in range(2):
            shot = scene.render(scene.duration / 2 + 0.2 * take)
            x, y, width, height = cv2.boundingRect(shot.mask)
            still = shot.picture[y - 4 : y + height + 4, max(x - 14, 0) : x + width + 14]
            cv2.imwrite(str(folder / f"{person}-{take}.jpg"), still)
            site = sites[person // 2 % len(sites)]
            rows.append(f"{person}-{take}.jpg,{person},{site},1,{'FM'[person % 2]},1")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    return photograph(tmp_path_factory.mktemp("stills") / "street", range(8), ["North", "south"])


def test_one_cameras_stills_of_a_person_are_one_sighting(street):
    samples = load(street).samples
    assert (len(samples), samples.is_walk.any(), set(samples.site)) == (
        8,
        False,
        {"north", "south"},
    )
    assert samples.silhouettes.tolist() == [2] * 8
    outlines = samples.outlines(0)
    assert outlines.filmed.sum() >= 3
    assert 0.12 < outlines.seen.mean() / 255 < 0.35, "a body's share of its picture"


def test_stills_alone_borrow_the_simulated_gait_and_are_remembered(
    street, tmp_path, printed, edgegait
):
    printed("train", street, "-o", tmp_path / "street.model")
    model = TrainedModel.load(tmp_path / "street.model")
    assert model.manifest.angles == TrainedModel.load("simulated").manifest.angles
    assert len(model.silhouette_forests) == 6
    assert (
        "trained on all 8" in edgegait("evaluate", street, "--model", tmp_path / "street.model")[2]
    )


def test_several_sets_keep_their_people_apart_and_are_scored_by_site(street, tmp_path, printed):
    (result,) = printed("evaluate", street, volunteers(tmp_path / "lobby", 4), "--model", "open")
    sites = result["angle_estimated"]["by_site"]
    assert {name: one["people"] for name, one in sites.items()} == {
        "lobby": 4,
        "north": 4,
        "south": 4,
    }
    (result,) = printed("evaluate", street, "--by-site")
    assert result["protocol"] == "each of 2 sites left out in turn"
    assert result["angle_estimated"]["all"]["people"] == 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["STREET", "--preset", "paper"], "needs walks"),
        (["STREET", "--base", "simulated"], "scores only GEIs"),
        (["STREET", "--teacher", "absent.whl"], "error: absent.whl is not the wheel"),
        (["STREET", "STREET"], "named twice"),
        (["STREET", "--by-site", "--folds", "2"], "drop --folds"),
        (["LOBBY", "--by-site"], "a site column"),
    ],
)
def test_what_cannot_be_done_is_named(street, tmp_path, edgegait, arguments, cause):
    places = {"STREET": street, "LOBBY": volunteers(tmp_path / "lobby", 4)}
    status, out, err = edgegait("evaluate", *(places.get(one, one) for one in arguments))
    assert (bool(status), out) == (True, "")
    assert cause in err


def test_adapting_changes_both_kinds_of_evidence():
    def place(people):
        return figures(people, views=(90,), women_have_long_hair=False, outlined=True)

    base, strangers = outlined_model(), place(range(300, 320))
    adapted = adapt(base, place(range(200, 240)))
    for model, expected in ((base, 0), (adapted, 1)):
        right = metrics.score(strangers, answer(model, strangers).estimated)["ccr"]["value"]
        assert right == pytest.approx(expected, abs=0.1)
    for kind in ("gender_forests", "silhouette_forests"):
        trees = [sum(one.num_boosted_rounds() for one in getattr(m, kind)) for m in (base, adapted)]
        assert trees[0] < trees[1]


def test_calibration_error_is_the_gap_at_an_even_prior():
    samples = figures([0, 1, 3, 5], views=(90,))

    def error(hers, his):
        p_female = np.where(samples.female, hers, his)
        return metrics.calibration_error(samples, metrics.Answers(p_female, None, None))

    assert (error(0.5, 0.5), error(0.8, 0.8), error(0.9, 0.3)) == pytest.approx((0, 0.3, 0.2))
