"""The shipped models on whole real scenes. Run with -s for the model card's figures."""

import csv
import dataclasses
import importlib
import os
from collections import Counter, defaultdict

import numpy as np
import pytest

from edgegait import Model, Pipeline, open_source


def without_gei(name):
    model = Model.load(name)
    pooling = dataclasses.replace(model.manifest.pooling, gait_share=0)
    model.manifest = dataclasses.replace(model.manifest, pooling=pooling)
    return model


@pytest.fixture(scope="module")
def scorer(data):
    if not os.environ.get("EDGEGAIT_CHECKS"):
        pytest.skip("EDGEGAIT_CHECKS is not set")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(os.environ["EDGEGAIT_CHECKS"])
        return importlib.import_module("scenes")


@pytest.fixture(scope="module")
def runs(data, scorer):
    """For each model and scene: the boxes, and each track's events."""
    models = {"default": "default", "open": "open", "default, no GEI": without_gei("default")}
    runs = defaultdict(list)
    for scene in scorer.shared_scenes(data):
        pipelines = {name: Pipeline(model) for name, model in models.items()}
        boxes, events = defaultdict(list), defaultdict(list)
        frames = open_source(scene.source, fps=scene.fps if scene.source.is_dir() else None)
        for number, frame in enumerate(frames, 1):
            for name, pipeline in pipelines.items():
                events[name] += pipeline.process(frame)
                boxes[name] += [(number, track.id, *track.box) for track in pipeline.tracks]
        for name, pipeline in pipelines.items():
            tracks = defaultdict(list)
            for event in events[name] + pipeline.flush():
                tracks[event.track].append(event)
            runs[name].append((scene, np.array(boxes[name], float), tracks))
    return runs


def tally(scorer, run, answer=lambda end: end.gender):
    total = Counter()
    for scene, boxes, tracks in run:
        answers = {track: answer(events[-1]) for track, events in tracks.items()}
        total += scorer.score(scene, (boxes, answers))
    return total


def interval(counts):
    """Of the balanced accuracy, by Jeffreys' prior."""
    rng = np.random.default_rng(0)
    recalls = [
        rng.beta(counts[f"right {one}"] + 0.5, counts[one] - counts[f"right {one}"] + 0.5, 10_000)
        for one in ("female", "male")
    ]
    return np.quantile(np.mean(recalls, axis=0), [0.025, 0.975]).round(2)


def calibration_error(scorer, run):
    """In five bins, at an even prior, taking each probability as its bin's mean."""
    said = np.array(
        [events[-1].p_female for *_, tracks in run for events in tracks.values()], float
    )
    means, counts = [], []
    for low in np.arange(5) / 5:
        inside = said[(low <= said) & (said < low + 0.2)]
        found = tally(scorer, run, lambda end, p=inside: "male" if end.p_female in p else "unknown")
        means.append(inside.mean() if len(inside) else 0)
        counts.append((found["female"], found["male"]))
    women, men = (np.array(counts) / np.sum(counts, axis=0) / 2).T
    return np.abs(means * (women + men) - women).sum()


@pytest.mark.parametrize(
    ("name", "answered", "right"),
    [("default", 0.75, 0.78), ("open", 0.7, 0.78), ("default, no GEI", 0.75, 0.76)],
)
def test_most_people_are_answered_rightly_soon_and_once(scorer, runs, name, answered, right):
    counts = tally(scorer, runs[name])
    said = [
        (events[0].time, answers)
        for *_, tracks in runs[name]
        for events in tracks.values()
        if (answers := [event for event in events if event.gender != "unknown"])
    ]
    wait = np.median([answers[0].time - start for start, answers in said])
    changed = np.mean([len({event.gender for event in answers}) > 1 for _, answers in said])
    print(
        f"\n{name}",
        *(scorer.line(one[0].name, tally(scorer, [one])) for one in runs[name]),
        sep="\n",
    )
    print(scorer.line("all", counts), interval(counts), f"of {counts['labelled']} labelled")
    print(f"median wait {wait:.2f} s, changed {changed:.3f} of {len(said)}", end=", ")
    print(f"calibration error {calibration_error(scorer, runs[name]):.3f}")
    figures = scorer.figures(counts)
    assert figures["answered"] >= answered
    assert figures["right"] >= right
    assert wait <= 0.7
    assert changed < 0.09


def waits_for_an_id(scorer, scene, boxes):
    """For each due person who arrives: seconds from their first tall box to a track on them."""
    truth = np.loadtxt(scene.tracks, delimiter=",")[:, :6]
    with scene.people.open() as file:
        people = [int(row["id"]) for row in csv.DictReader(file) if row["role"] == "person"]
    for person in people:
        tall = truth[(truth[:, 1] == person) & (truth[:, 5] >= scorer.DUE_HEIGHT)]
        if len(tall) < scorer.DUE_SECONDS * scene.fps or tall[0, 0] <= 0.3 * scene.fps:
            continue
        for row in tall:
            shown = boxes[boxes[:, 0] == row[0]]
            common = scorer.common_area(row[None], shown)[0]
            if any(common >= scorer.OVERLAP * (row[4:].prod() + shown[:, 4:].prod(1) - common)):
                yield (row[0] - tall[0, 0]) / scene.fps
                break


def test_most_people_have_an_id_within_half_a_second(scorer, runs):
    # Only the middle of the station is labelled, so its people have ids before they have boxes.
    waits = [
        wait
        for scene, boxes, _ in runs["default"]
        if scene.name != "station"
        for wait in waits_for_an_id(scorer, scene, boxes)
    ]
    soon = np.mean(np.less_equal(waits, 0.5))
    print(f"\nmedian wait for an id {np.median(waits):.2f} s, {soon:.2f} of {len(waits)} in 0.5 s")
    assert soon >= 0.65
