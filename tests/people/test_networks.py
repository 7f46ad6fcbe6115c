"""The shipped networks, and what is made of their outputs."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from hypothesis import given
from hypothesis import strategies as st
from watching import overlap

from edgegait._native import kernels
from edgegait._native.people import Tracer, plan_windows, read_boxes, without_doubles
from edgegait._native.scene import Foreground
from edgegait.people import cutter, finder
from edgegait.people.network import WEIGHTS, Network
from edgegait.simulation import crossing, pillar

SIZE = (320, 240)


def drawn(silhouette, shape):
    mask = np.zeros(shape, bool)
    for y, x0, x1 in np.frombuffer(silhouette, np.int16).reshape(-1, 3):
        mask[y, x0:x1] = True
    return mask


def mid_walk(rows=SIZE[1], **options):
    footage = crossing(size=SIZE, **options)
    shot = footage.render(0.4 + footage.duration / 2)
    scene = Foreground(kernels.table(), SIZE[0], rows, 1, 3, [])
    scene.read(footage.render(0).picture[:rows], True, None)
    scene.follow(0)
    scene.read(shot.picture[:rows], True, None)
    x, y, wide, tall = shot.boxes[0]
    return scene, shot, (x, y, x + wide, min(y + tall, rows))


@pytest.mark.parametrize("tall", [34, 60, 110, 200])
@pytest.mark.parametrize("view", [0, 90, 225])
def test_the_finder_boxes_a_simulated_walker(view, tall):
    scene, shot, _ = mid_walk(view=view, tall=tall, shadow=0.45)
    whole = plan_windows([], [(0, 0, *SIZE)], *SIZE)
    (score, (x0, y0, x1, y1), neck, shown), *others = finder.Finder().find(scene, whole)
    assert overlap((x0, y0, x1 - x0, y1 - y0), shot.boxes[0]) > 0.6
    assert score > 0.35 > max([0, *(score for score, *_ in others)])
    assert x0 < neck < x1
    assert shown > 0.85


@pytest.mark.parametrize("view", [0, 90, 225])
def test_the_cutter_outlines_them_without_their_shadow(view):
    scene, shot, box = mid_walk(view=view, tall=120, shadow=0.45)
    outline = cutter.Cutter().cut(scene, box)
    rows, columns = np.indices((192, 90))
    true = shot.mask[
        (outline.crop[1] + (rows + 0.5) * outline.scale).astype(int),
        (outline.crop[0] + (columns + 0.5) * outline.scale).astype(int),
    ]
    mask = drawn(outline.silhouette, true.shape)
    assert (mask & (true > 0)).sum() / (mask | (true > 0)).sum() > 0.85
    assert min(outline.presence, outline.whole, outline.upper) > 0.8


def test_the_cutter_knows_what_it_cannot_see():
    scene, _, box = mid_walk(tall=120)
    assert cutter.Cutter().cut(scene, (10, 60, 55, 180)).presence < 0.3
    scene, _, box = mid_walk(tall=120, props=[pillar(-0.15, 7, width=0.3)])
    assert cutter.Cutter().cut(scene, box).upper < 0.6
    scene, shot, box = mid_walk(rows=130, view=0, tall=180)
    outline = cutter.Cutter().cut(scene, box)
    assert outline.whole < 0.7 < outline.upper
    assert outline.stature * outline.scale == pytest.approx(shot.boxes[0][3], rel=0.15)


def test_the_weights_are_small():
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 2_000_000


@pytest.mark.parametrize(
    ("name", "stated"),
    [("finder", 128 * 160 * finder.MULTIPLY_ADDS_A_PIXEL), ("cutter", cutter.MULTIPLY_ADDS)],
)
def test_the_stated_work_is_that_of_the_shipped_layers(name, stated):
    model = schema.ModelT.InitFromPackedBuf((WEIGHTS / f"{name}.tflite").read_bytes())
    graph, total = model.subgraphs[0], 0
    for layer in graph.operators:
        if model.operatorCodes[layer.opcodeIndex].builtinCode == schema.BuiltinOperator.CONV_2D:
            kernel, output = graph.tensors[layer.inputs[1]], graph.tensors[layer.outputs[0]]
            total += np.prod(kernel.shape) * np.prod(output.shape[1:3])
    assert total == stated


def test_a_network_answers_alike_whatever_shapes_it_has_had():
    rng, used = np.random.default_rng(0), Network("finder", flexible=True)
    for rows, columns in 8 * rng.integers(1, 5, (40, 2)):
        planes = rng.integers(-128, 128, (rows, columns, 48), np.int8)
        assert np.array_equal(used(planes)[0], Network("finder")(planes)[0])


def test_a_peak_becomes_a_box_in_the_picture_and_doubles_go():
    cells = np.full((16, 16, 8), -9, np.float32)
    cells[5, 8] = 2, *np.log([6, 10, 8, 30]), 0.25, 0, 3
    (peak,) = read_boxes(cells, (100, 200, 228, 328), 0.1)
    _, neck_y, (score, box, neck, shown) = peak
    assert (neck, neck_y, shown) == pytest.approx((170, 244, 0.5))
    assert score == pytest.approx(1 / (1 + np.exp(-2)))
    assert box == pytest.approx((156, 224, 184, 304))
    apart = 0.3, 2, (0.3, (0, 0, 9, 9), 4, 1)
    alike = 0.5, 244, (0.5, (160, 224, 188, 304), 180, 1)
    part = 0.5, 238, (0.9, (160, 224, 176, 260), 169, 1)
    assert without_doubles([apart, alike, part, peak]) == [peak[2], apart[2]]


@pytest.mark.parametrize("widen", [1, 1.7])
def test_an_outline_is_traced_between_the_pixels_and_loses_its_specks(widen):
    rows, columns = np.indices((96, 48)) + 0.5
    logits = 17 - np.hypot(rows - 40, columns - 24)
    logits[90, 3] = 5
    mask = drawn(Tracer().trace(np.float32(logits), widen), (192, 170))
    rows, columns = (np.indices(mask.shape) + 0.5) / 2
    assert (mask != (np.hypot(rows - 40, columns / widen - 24) < 17)).sum() < 12


@given(seed=st.integers(0, 2**32), width=st.integers(16, 8192), height=st.integers(16, 8192))
def test_windows_cover_every_subject_at_a_bounded_cost(seed, width, height):
    rng = np.random.default_rng(seed)
    subjects = []
    for x, y, tall in rng.random((rng.integers(1, 30), 3)) ** (1, 1, 3) * (width, height, height):
        box = x, y, min(x + tall / 3 + 1, width), min(y + tall + 1, height)
        subjects.append(box)
    planned = plan_windows(subjects[::2], subjects[1::2], width, height)
    assert sum(rows * columns for _, rows, columns in planned) <= 130_000
    for (x0, y0, x1, y1), rows, columns in planned:
        assert 0 <= x0 < x1 <= width + 1e-6
        assert 0 <= y0 < y1 <= height + 1e-6
        assert rows % 32 == columns % 32 == 0
    for subject in subjects:
        gaps = (np.subtract(subject, corners) * (1, 1, -1, -1) for corners, _, _ in planned)
        assert any(gap.min() > -1e-2 for gap in gaps)
