"""Build the Cython modules, the pixel kernels once per instruction set, and the shipped models."""

import os
import runpy
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILD = Path("build")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
    "binding": False,
}
# Without contraction, every CPU rounds floating point alike.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
# Python builds with -fwrapv, which keeps loop indices from being widened and vectorised.
FLAGS += ["-fno-wrapv"]
if sysconfig.get_platform().endswith("x86_64"):
    LEVELS = {
        "baseline": ["-march=x86-64-v2"],
        "avx2": ["-march=x86-64-v3"],
        "avx512": ["-march=x86-64-v4", "-mavx512vbmi", "-mprefer-vector-width=512"],
    }
else:
    LEVELS = {"baseline": []}
SHIPPED = runpy.run_path("models/build.py")


class BuildWithModels(build_ext):
    """Compile on every core, and put each shipped `.model` beside its compiled library."""

    def run(self) -> None:
        folder = Path(self.get_ext_fullpath("edgegait._models.default")).parent
        folder.mkdir(parents=True, exist_ok=True)
        self.parallel = self.parallel or os.cpu_count()
        super().run()
        for model in SHIPPED["data_files"]():
            self.copy_file(str(model), str(folder))


def extension(name: str, source: Path, level: str = "baseline") -> Extension:
    return Extension(
        f"edgegait._native.{name}",
        [str(source)],
        include_dirs=["native/kernels"],
        depends=[str(header) for header in Path("native").rglob("*.h")],
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        extra_compile_args=FLAGS + LEVELS[level],
        py_limited_api=True,
    )


def pixel_kernels(level: str) -> Extension:
    """Each build of the one source needs a module of its own name."""
    source = BUILD / "kernels" / f"pixels_{level}.pyx"
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text('include "pixels.pxi"\n')
    return extension(source.stem, source, level)


modules = [extension(source.stem, source) for source in sorted(Path("native").rglob("*.pyx"))]
modules += [pixel_kernels(level) for level in LEVELS]
models = SHIPPED["extensions"](BUILD / "models")

# Cython finds a module's declarations by its dotted name.
DECLARATIONS = BUILD / "include" / "edgegait" / "_native"
DECLARATIONS.mkdir(parents=True, exist_ok=True)
for declarations in Path("native").rglob("*.pxd"):
    shutil.copy2(declarations, DECLARATIONS)

setup(
    ext_modules=models
    + cythonize(
        modules,
        build_dir=str(BUILD / "cython"),
        include_path=[str(BUILD / "include"), "native/kernels"],
        compiler_directives=DIRECTIVES,
    ),
    cmdclass={"build_ext": BuildWithModels},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
