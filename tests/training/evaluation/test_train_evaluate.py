import csv
import platform
import re
import signal
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from made_up import volunteers

from edgegait.errors import ModelError
from edgegait.model.boosters import TrainedModel
from edgegait.simulation.dataset import Plan, write_dataset
from edgegait.training import fitting
from edgegait.training.datasets import load
from edgegait.training.evaluation import published

pytestmark = pytest.mark.usefixtures("quick_recipes")


@pytest.fixture
def walks(tmp_path):
    return volunteers(tmp_path / "walks")


@pytest.fixture
def model(walks, tmp_path, printed):
    """Trained on p0 to p3."""
    rows = (walks / "walks.csv").read_text().splitlines()
    (walks / "half.csv").write_text("\n".join(rows[:25]))
    printed("train", walks / "half.csv", "-o", tmp_path / "half.model")
    return tmp_path / "half.model"


@pytest.fixture
def fitted_on(monkeypatch):
    """The people of each call to `fit`."""
    calls, fit = [], fitting.fit

    def spy(samples, *arguments, **options):
        calls.append(set(samples.person.tolist()))
        return fit(samples, *arguments, **options)

    monkeypatch.setattr(fitting, "fit", spy)
    return calls


def test_people_trained_on_are_never_scored_as_unseen(walks, model, edgegait, printed):
    status, out, err = edgegait("evaluate", walks / "half.csv", "--model", model)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "trained on all 4" in err
    (strangers,) = printed("evaluate", walks, "--model", model)
    assert (strangers["unseen"], strangers["angle_given"]["all"]["people"]) == (True, 4)
    assert strangers["angle_estimated"]["all"]["balanced_accuracy"]["value"] > 0.9
    (everyone,) = printed("evaluate", walks, "--model", model, "--include-seen")
    assert (everyone["unseen"], everyone["angle_given"]["all"]["people"]) == (False, 8)


def test_a_model_goes_by_content_and_holds_nothing_of_a_name(
    walks, model, tmp_path, edgegait, printed
):
    table = (walks / "half.csv").read_text()
    (walks / "renamed.csv").write_text(re.sub(r",p(\d)", r",q\1", table))
    assert "trained on all 4" in edgegait("evaluate", walks / "renamed.csv", "--model", model)[2]
    printed("train", walks / "renamed.csv", "-o", tmp_path / "renamed.model")
    assert (tmp_path / "renamed.model").read_bytes() == model.read_bytes()
    (namesakes,) = printed("evaluate", volunteers(tmp_path / "other", 4), "--model", model)
    assert (namesakes["unseen"], namesakes["angle_given"]["all"]["people"]) == (True, 4)


def test_copies_of_training_walks_are_not_held_out(walks, printed):
    header, *rows = (walks / "walks.csv").read_text().splitlines()
    (walks / "copy.png").write_bytes((walks / "p0/90-0.png").read_bytes())
    rows = [f"{row},{'train' if row < 'p4' else 'test'}" for row in rows]
    (walks / "walks.csv").write_text("\n".join([f"{header},split", *rows, "copy.png,q,F,90,,test"]))
    for option, people in (("--preset=paper", 4), ("--folds=2", 8)):
        (result,) = printed("evaluate", walks, option)
        assert result["angle_given"]["all"]["people"] == people


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_models_are_compared_on_the_same_people(walks, model, tmp_path, printed, monkeypatch):
    (walks / "walks.csv").write_text((walks / "walks.csv").read_text().replace("bag", "@bag"))
    files = [tmp_path / name for name in ("angles.csv", "answers.csv", "report.html")]
    options = ("--by-angle", files[0], "--predictions", files[1], "--report", files[2])
    monkeypatch.setattr(sys, "argv", ["main.py", "evaluate", "my walks"])
    for _ in ("new", "replaced"):
        first, second = printed(
            "evaluate", walks, "--model", "simulated", "--model", model, "--seed=3", *options
        )
    assert (second["command"], second["seed"]) == ("edgegait evaluate 'my walks'", 3)
    assert (first["difference"], second["difference"]["against"]) == (None, "the simulated model")
    one, other = (result["angle_given"]["all"] for result in (first, second))
    assert one["people"] == other["people"] == 4
    gain = second["difference"]["angle_given"]["ccr"]["value"]
    assert gain == pytest.approx(other["ccr"]["value"] - one["ccr"]["value"], abs=1e-4)
    assert "Gain over the simulated model" in files[2].read_text()

    angles, answers = (
        [row for row in read_csv(file) if (row["model"], row["angle"]) == ("half.model", "given")]
        for file in files[:2]
    )
    assert [(row["view"], row["paper_ccr_on_ou_mvlp"]) for row in angles] == [
        ("90", "0.9632"),
        ("270", "0.957"),
    ]
    assert float(angles[0]["ccr"]) == second["angle_given"]["by_view"]["90"]["ccr"]["value"]
    right = [(float(row["p_female"]) > 0.5) == (row["true_gender"] == "female") for row in answers]
    assert (len(right), np.mean(right)) == (24, pytest.approx(other["ccr"]["value"], abs=1e-4))
    assert all(f"/{row['person']}/{row['true_view']}-" in row["source"] for row in answers)
    assert {row["condition"] for row in answers} == {"normal", "'@bag"}


@pytest.mark.parametrize("side", ["train", "test"])
def test_data_on_one_side_of_a_split_can_be_scored(walks, printed, side):
    header, *rows = (walks / "walks.csv").read_text().splitlines()
    (walks / "walks.csv").write_text("\n".join([f"{header},split", *(f"{r},{side}" for r in rows)]))
    (result,) = printed("evaluate", walks)
    assert result["angle_given"]["all"]["people"] == 8


def test_the_default_model_knows_its_own_people(data, edgegait):
    labels = data / "casia-b-labels/casia_b_gender.csv"
    status, _, err = edgegait("evaluate", data / "casia-b-silhouettes-64", "--labels", labels)
    assert status == 1
    assert "cannot be scored as unseen" in err


def test_cross_validation_holds_each_person_out_once(walks, printed, fitted_on):
    (result,) = printed("evaluate", walks, "--folds", 2)
    assert len(fitted_on) == 2
    assert sorted([*fitted_on[0], *fitted_on[1]]) == [f"p{number}" for number in range(8)]
    given = result["angle_given"]
    assert given["all"]["walks"] == 48
    assert given["all"]["balanced_accuracy"]["value"] > 0.9
    assert (list(given["by_view"]), list(given["by_condition"])) == (
        ["90", "270"],
        ["normal", "bag"],
    )


def test_tuning_reports_each_angles_settings(walks, tmp_path, printed):
    (result,) = printed("train", walks, "--tune", "--trials=2", "-o", tmp_path / "a.model")
    forests = TrainedModel.load(tmp_path / "a.model").gender_forests
    assert list(result["tuned"]) == ["90", "270"]
    assert [row["trees"] for row in result["tuned"].values()] == [
        forest.num_boosted_rounds() for forest in forests
    ]


def test_a_run_is_seeded(walks, tmp_path, printed):
    contents = []
    for seed, threads in ((1, 1), (1, 2), (2, 1)):
        printed("train", walks, "--seed", seed, "--threads", threads, "-o", tmp_path / "a.model")
        contents.append((tmp_path / "a.model").read_bytes())
    assert contents[0] == contents[1] != contents[2]


def test_ou_mvlps_layout_goes_through_the_paper_preset(tmp_path, printed, fitted_on):
    write_dataset(tmp_path / "ou", Plan(people=8, layout="ou-mvlp"))
    (trained,) = printed("train", tmp_path / "ou", "--preset=paper", "-o", tmp_path / "a.model")
    assert fitted_on == [{"1", "3", "5", "7"}]
    assert TrainedModel.load(tmp_path / "a.model").manifest.angles == published.VIEWS
    (scored,) = printed("evaluate", tmp_path / "ou", "--model", tmp_path / "a.model")
    assert scored["angle_given"] == trained["evaluation"]["angle_given"]
    assert tuple(map(int, scored["angle_given"]["by_view"])) == published.VIEWS
    assert scored["angle_given"]["all"]["people"] == 4
    assert (scored["data"]["simulated"], scored["data"]["layout"][:9]) == (True, "simulated")
    assert TrainedModel.load(tmp_path / "a.model").manifest.people == ()


def test_only_ou_mvlps_own_test_people_are_compared_with_the_paper(tmp_path, printed, monkeypatch):
    write_dataset(tmp_path / "ou", Plan(people=4, layout="ou-mvlp"))

    def compared(*options):
        (result,) = printed("evaluate", tmp_path / "ou", *options)
        assert len(result["significance"]) == (3 if result["comparable_with_paper"] else 1)
        return result["comparable_with_paper"]

    with monkeypatch.context() as patch:
        patch.setattr(published, "TEST_PEOPLE", 2)
        assert not compared(), "simulated"
        (tmp_path / "ou/ID_list.csv").write_text("train,test\n1,2\n3,4\n")
        assert compared("--report", tmp_path / "report.html")
        assert not compared("--no-split"), "another split"
    assert not compared(), "too few"


def test_the_real_geis_go_through_train_evaluate_compile_and_run(data, tmp_path, printed):
    labels = data / "casia-b-labels/CASIA-B-subjects-info-pub.xls"
    split = tmp_path / "split.csv"
    split.write_text("train,test\n7,12\n8,16\n1,2\n3,4\n6,9\n")
    options = (data / "casia-b-gei", "--labels", labels, "--split", split)
    printed("train", *options, "-o", tmp_path / "a.model")
    printed("compile", tmp_path / "a.model", "-o", tmp_path / "a.so")
    (plain,), (compiled,) = (
        printed("evaluate", *options, "--model", tmp_path / name) for name in ("a.model", "a.so")
    )
    assert plain["angle_given"]["all"]["people"] == 5
    assert plain["angle_given"]["all"]["auc"]["value"] > 0.6
    assert compiled["mean_ccr"] == plain["mean_ccr"]
    clip = next((data / "kth").glob("*walking*"))
    events = printed("run", clip, "--model", tmp_path / "a.so")
    assert any(event["cycles"] for event in events)


def test_adapting_reports_before_and_after_on_strangers(walks, model, tmp_path, printed):
    table = (walks / "walks.csv").read_text()
    swapped = re.sub(",[MF],", lambda found: ",F," if "M" in found[0] else ",M,", table)
    (walks / "walks.csv").write_text(swapped)
    (result,) = printed("train", walks, "--base", model, "--folds=2", "-o", tmp_path / "b.model")
    before, after = result["before"], result["after"]
    assert before["people"] == after["people"] == 4
    assert before["ccr"]["value"] < 0.1
    assert load(walks).samples.seen_by(TrainedModel.load(tmp_path / "b.model").manifest).all()


def test_adapting_says_when_it_cannot_be_scored(walks, model, tmp_path, edgegait):
    status, _, err = edgegait("train", walks / "half.csv", "--base", model, "-o", model)
    assert status == 0
    assert "No scores before and after" in err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_text_stays_text(walks, model, tmp_path, printed):
    markup = "<script>alert(1)<b>{{7*7}}"
    table = (walks / "walks.csv").read_text().replace("bag", markup)
    (walks / f"{markup}.csv").write_text(table)
    named = model.rename(tmp_path / f"{markup}.model")
    report = tmp_path / "report.html"
    (result,) = printed("evaluate", walks / f"{markup}.csv", "--model", named, "--report", report)
    page = Page(report.read_text())
    assert page.tags.isdisjoint({"script", "b", "link"})
    assert page.text.count(markup) == 5
    assert f"Seed 0, python {platform.python_version()}, edgegait " in page.text
    assert "this result against" not in page.text
    assert [link[:18] for link in page.links] == ["data:image/svg+xml"] * 3
    assert "t = -2.887, p = 0.007729" in page.text
    assert f"{result['mean_ccr']:.4f}" in page.text
    assert np.sum(result["block_importance"]) == pytest.approx(1, abs=1e-3)


def test_a_terminal_gets_tables(walks, model, edgegait, monkeypatch):
    monkeypatch.setattr("edgegait.cli.evaluate.wants_json", lambda as_json: False)
    _, out, _ = edgegait("evaluate", walks, "--model", model)
    assert "24 walks or sightings of 2 women and 2 men" in out
    assert re.search(r"Balanced accuracy +[01]\.\d{3} \(", out)
    assert "270°" in out


def test_a_failed_train_leaves_the_earlier_model(walks, model, edgegait, monkeypatch):
    earlier = model.read_bytes()

    def fail(*arguments, **options):
        raise ModelError("no luck")

    monkeypatch.setattr(fitting, "fit", fail)
    assert edgegait("train", walks, "-o", model) == (1, "", "edgegait: error: no luck\n")
    assert model.read_bytes() == earlier


KILLED_WHILE_SAVING = """
import os, pathlib, signal, sys
from edgegait.cli.main import main
from edgegait.training import fitting
from edgegait.model import boosters

def half(path, content):
    with path.open("wb") as file:
        file.write(content[: len(content) // 2])
    os.kill(os.getpid(), signal.SIGKILL)

fitting.fit = lambda *_, **__: boosters.TrainedModel.load(sys.argv[-1])
pathlib.Path.write_bytes = half
main()
"""


def test_a_train_killed_while_saving_leaves_the_earlier_model(walks, model):
    earlier = model.read_bytes()
    done = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, "train", walks, "-o", model])
    assert done.returncode == -signal.SIGKILL
    assert model.read_bytes() == earlier


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["train", "-o", "walks.csv"], "must end in .model"),
        (["train", "-o", "no/such/a.model"], "cannot write"),
        (["train", "-o", "a.model", "--base", "default", "--tune"], "keeps its model's recipe"),
        (["evaluate", "--model", "default", "--preset", "paper"], "score a stored model"),
        (["evaluate", "--report", "walks.csv"], "must end in .html"),
        (["evaluate", "--predictions", "walks.csv"], "holds another table"),
        (["evaluate", "--predictions", "a.csv", "--by-angle", "./a.csv"], "a file each"),
    ],
)
def test_slips_are_caught_before_any_work(walks, edgegait, monkeypatch, options, message):
    monkeypatch.chdir(walks)
    status, _, err = edgegait(*options, ".")
    assert status != 0
    assert message in err
    assert not (walks / ".edgegait-cache").exists()
