"""Floors on public footage, all with the default settings. Run with -s to see the scores."""

import cv2
import motmetrics
import numpy as np
import pytest
from masks import f_measure
from watching import overlap, read_video, watch

from edgegait import Pipeline, gei, open_source
from edgegait.energy import fit_energy

PEOPLE = ["denis", "ido", "lena"]


@pytest.mark.parametrize(("name", "floor"), [("pedestrians", 0.93), ("office", 0.90)])
def test_cdnet_masks(data, name, floor):
    folder = data / "cdnet" / name
    first = int((folder / "temporalROI.txt").read_text().split()[0]) - 1
    masks = watch(cv2.imread(str(file)) for file in sorted((folder / "input").iterdir())).masks
    truths = (cv2.imread(str(file), 0) for file in sorted(folder.glob("groundtruth/*"))[first:])
    score = f_measure(masks[first:], truths)
    print(f"CDnet {name}: F {score:.3f}")
    assert score >= floor


@pytest.mark.parametrize("name", PEOPLE)
def test_weizmann_walks(data, name):
    watched = watch(read_video(data / "weizmann" / f"{name}_walk.avi"))
    truths = (np.load(data / "weizmann" / "masks" / f"{name}_walk.npz")["masks"] > 0) * 255
    score = f_measure(watched.masks[10 : len(truths)], truths[10:])
    print(f"Weizmann {name}: F {score:.3f}")
    assert score >= 0.85
    assert len(watched.ends) == len(watched.scored) == 1


def test_kth_has_four_scored_passes(data):
    watched = watch(read_video(data / "kth" / "person07_walking_d1_uncomp.avi"))
    assert len(watched.ends) == 4
    assert [end.view > 180 for end in watched.scored] == [False, True, False, True]


@pytest.mark.parametrize(
    "action", ["bend", "jack", "pjump", "wave1", "wave2", "run", "jump", "side", "skip"]
)
@pytest.mark.parametrize("name", PEOPLE)
def test_other_actions_give_no_gait(data, name, action):
    assert not watch(read_video(data / "weizmann" / f"{name}_{action}.avi")).walks


@pytest.mark.parametrize("clip", ["handwaving_d1", "running_d3"])
def test_kth_waving_and_running_give_no_gait(data, clip):
    assert not watch(read_video(data / "kth" / f"person07_{clip}_uncomp.avi")).walks


def test_pets_identities(data):
    truth = np.loadtxt(data / "pets2009" / "gt.txt", delimiter=",")
    truth = truth[truth[:, 6] != 0]
    pipeline, scorer = Pipeline(), motmetrics.MOTAccumulator(auto_id=True)
    for number, frame in enumerate(open_source(data / "pets2009" / "vtest.avi"), 1):
        pipeline.process(frame)
        rows, tracks = truth[truth[:, 0] == number], pipeline.tracks
        overlaps = np.array(
            [[overlap(row[2:6] - (1, 1, 0, 0), track.box) for track in tracks] for row in rows]
        )
        distances = np.where(overlaps >= 0.5, 1 - overlaps, np.nan)
        scorer.update(rows[:, 1].astype(int), [track.id for track in tracks], distances)
    score = motmetrics.metrics.create().compute(scorer, metrics=["idf1"]).idf1.item()
    print(f"PETS 2009: IDF1 {score:.3f}")
    assert score >= 0.85


def test_silhouettes_align_as_the_published_geis_do(data):
    errors = []
    for folder in sorted(data.glob("casia-b-silhouettes-64/001/*/*")):
        ours = gei(cv2.imread(str(file), 0) for file in folder.iterdir())
        published = data / "casia-b-gei" / "001" / folder.parent.name / f"{folder.name}.jpg"
        errors.append(np.abs(ours - fit_energy(cv2.imread(str(published), 0))).mean())
    print(f"CASIA-B 001: mean error {np.mean(errors):.4f}, worst {max(errors):.4f}")
    assert max(errors) < 0.01


@pytest.mark.parametrize(("name", "frames"), [("pedestrians", 295), ("office", 570)])
@pytest.mark.parametrize("first", [0, 100, 200])
def test_an_empty_scene_has_no_events(data, name, frames, first):
    files = sorted((data / "cdnet" / name / "input").iterdir())[first:frames]
    assert not watch((cv2.imread(str(file)) for file in files), keep_masks=False).events
