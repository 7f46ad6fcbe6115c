import json
import os
import platform
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit

from edgegait.cli.compile import command
from edgegait.errors import ModelError
from edgegait.model import Model, compiler
from edgegait.model.boosters import margins
from edgegait.model.c_source import generate
from edgegait.model.library import open_library

# Reads rows of features and writes every forest's margin.
DRIVER = """
#include <stdio.h>
extern const int edgegait_feature_count, edgegait_forest_count;
extern float (*const edgegait_forests[])(const float *);
int main(void) {
    static float row[176 * 64];
    while (fread(row, 4, edgegait_feature_count, stdin))
        for (int i = 0; i < edgegait_forest_count; i++) printf("%.9g ", edgegait_forests[i](row));
}
"""


def compile_command(*arguments):
    result = CliRunner().invoke(command, [str(one) for one in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_features_exactly_on_a_split_go_the_way_that_xgboost_sends_them(trained, library):
    loaded = open_library(library, "small")
    rng = np.random.default_rng(1)
    for index, forest in enumerate(trained.forests):
        trees = json.loads(forest.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
        rows = rng.normal(0, 2, (len(trees), trained.manifest.feature_count)).astype(np.float32)
        for row, tree in zip(rows, trees, strict=True):
            row[tree["split_indices"][0]] = tree["split_conditions"][0]
        ours = [loaded.margins(row)[index] for row in rows]
        assert np.abs(expit(ours) - expit(margins(forest, rows))).max() < 1e-5


def test_the_check_notices_a_wrong_comparison(trained, monkeypatch):
    sources = {name: code.replace("] < ", "] <= ") for name, code in generate(trained).items()}
    monkeypatch.setattr(compiler, "generate", lambda model: sources)
    with pytest.raises(ModelError, match="differs from XGBoost"):
        compiler.compile_model(trained)


def test_manifest_text_stays_text(trained, tmp_path, capfd):
    text = '"}; int intruder = 1; /* */ \\ \n\0 é??/'
    model = trained.annotated(provenance={text: text})
    assert not any("intruder" in code for code in generate(model).values())
    (tmp_path / "x.so").write_bytes(compiler.compile_model(model))
    assert Model.load(tmp_path / "x.so").manifest.provenance[text] == text
    assert capfd.readouterr() == ("", "")


def test_generating_code_leaves_other_threads_their_standard_error(trained, capfd):
    written = 0
    with ThreadPoolExecutor(1) as pool:
        generating = pool.submit(generate, trained)
        while wait([generating], 0.002).not_done:
            written += os.write(2, b".")
    assert generating.result()
    assert capfd.readouterr().err == "." * written


def test_compile_for_this_machine(model_path, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = {"path": "small.so", "target": platform.machine(), "checked": True}
    assert compile_command(model_path) == expected
    assert Model.load("small.so").manifest == trained.manifest


def test_the_output_cannot_replace_the_model(model_path):
    result = CliRunner().invoke(command, [str(model_path), "-o", str(model_path)])
    assert "must end in .so" in result.output


def test_the_source_package_builds_with_make(model_path, trained, tmp_path):
    compile_command(model_path, "--target", "source", "-o", tmp_path / "shop.tar.gz")
    with tarfile.open(tmp_path / "shop.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    subprocess.run(["make", "-sC", tmp_path / "shop"], check=True)
    assert compiler.largest_difference(trained, (tmp_path / "shop/model.so").read_bytes()) < 1e-5


@pytest.mark.skipif(platform.machine() != "x86_64", reason="aarch64 must be another CPU")
def test_aarch64_gives_the_same_answers_and_is_refused_here(model_path, trained, library, tmp_path):
    path = tmp_path / "pi.so"
    assert not compile_command(model_path, "--target", "aarch64", "-o", path)["checked"]
    with pytest.raises(ModelError, match="compiled for aarch64, and this CPU is x86_64"):
        Model.load(path)

    if not (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc")):
        pytest.skip("needs qemu-user and gcc-aarch64-linux-gnu")
    (tmp_path / "driver.c").write_text(DRIVER)
    build = ["aarch64-linux-gnu-gcc", "driver.c", path, f"-Wl,-rpath,{tmp_path}", "-o", "driver"]
    subprocess.run(build, cwd=tmp_path, check=True)
    rows = compiler.probes(trained)
    emulate = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu", "./driver"]
    printed = subprocess.check_output(emulate, input=rows.tobytes(), cwd=tmp_path)
    here = open_library(library, "small")
    expected = np.float32([here.margins(row) for row in rows])
    assert np.array_equal(np.array(printed.split(), np.float32), expected.ravel())
