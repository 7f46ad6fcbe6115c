"""Show that the aarch64 pixel kernels are NEON, and estimate their cycles.

    python benchmarks/neon.py [--mca llvm-mca-22] [--listing]

Needs Cython, and from apt: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user llvm.

The kernels are cross-compiled with setup.py's flags and run under QEMU on a strip of a frame.
The instructions that really ran, in order, go to llvm-mca. It assumes that every load hits the
first cache and every branch is foreseen, so a real core takes longer.
"""

import argparse
import ast
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path

from Cython.Compiler.Main import compile as cythonize

ROOT = Path(__file__).resolve().parents[1]
STRIP_PIXELS, FRAME_PIXELS = 640 * 8, 640 * 480
# In the driver's order, with the bytes a pixel that each reads or writes (native/planes.pxd).
KERNELS = {
    "read I420 (mostly memcpy)": 1.5 + 1.5,
    "detect, quiet (is_busy)": 1.5 + 1 + 3 / 8,
    "learn, first Gaussian": 4 + 3 + 2 + 1 / 8,
    "read_bgr": 3 + 1.5,
    "detect, busy (classify)": 5 + 1 + 5 / 8,
    "learn, all Gaussians": 18 + 4 + 2 + 1 / 8,
}
# LLVM times an A76 as an A57. The Neoverse N1 is its server twin, with a model since LLVM 17.
CORES = {"Cortex-A53": "cortex-a53", "Cortex-A72": "cortex-a72", "Cortex-A76": "neoverse-n1"}
# A scalar loop takes over one instruction for each pixel, and few of them on vectors.
LEAST_NEON_SHARE = 0.3
VECTOR = re.compile(r"\b(v\d+\.|q\d+\b)")


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def build_settings():
    """setup.py's DIRECTIVES and FLAGS, without running its build."""
    settings = {}
    for statement in ast.parse((ROOT / "setup.py").read_text()).body:
        if (code := ast.unparse(statement)).startswith(("DIRECTIVES", "FLAGS")):
            exec(code, settings)
    return settings["DIRECTIVES"], settings["FLAGS"]


def build(folder):
    directives, flags = build_settings()
    (folder / "edgegait").mkdir()
    (folder / "edgegait" / "_native").symlink_to(ROOT / "native")
    cythonize(
        str(ROOT / "benchmarks" / "neon_driver.pyx"),
        output_file=str(folder / "driver.c"),
        include_path=[str(folder), str(ROOT / "native")],
        compiler_directives=directives,
    )
    (folder / "main.c").write_text("int drive(void); int main(void) { return drive(); }")
    output(
        *("aarch64-linux-gnu-gcc", *flags, "-fPIC", "-fvisibility=hidden", "-static"),
        *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"),
        *(f"-I{ROOT / 'native'}", f"-I{sysconfig.get_path('include')}"),
        *("driver.c", "main.c", "-o", "driver"),
        cwd=folder,
    )
    return folder / "driver"


def traces(program):
    """The instructions that ran between each two marks."""
    listing = output("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", program)
    mark = int(re.search(r"^(\w+) <trace_mark>:", listing, re.MULTILINE)[1], 16)
    lines = re.findall(r"^ +(\w+):\t(.*?)\s*(?://.*)?$", listing, re.MULTILINE)
    instructions = {int(address, 16): text for address, text in lines}
    log = program.with_suffix(".log")
    stepping = os.environ | {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}
    output(
        "qemu-aarch64", "-cpu", "cortex-a53", "-d", "exec,nochain", "-D", log, program, env=stepping
    )
    parts = [[]]
    for counter in re.findall(r"\[\w+/(\w+)/", log.read_text()):
        if (address := int(counter, 16)) == mark:
            parts.append([])
        else:
            parts[-1].append((address, instructions[address]))
    return parts[1:-1]


def simulate(mca, cpu, instructions):
    """The cycles of a straight run, and the core whose model LLVM used."""
    code = re.sub(r"\w+ <.*>", ".", "\n".join(instructions))
    # llvm-mca takes any call to last 100 cycles, but the trace goes on into it.
    code = re.sub(r"^bl(r?)\t", r"b\1\t", code, flags=re.MULTILINE)
    arguments = "-mtriple=aarch64", f"-mcpu={cpu}", "-iterations=1", "-instruction-info=false"
    report = output(mca, *arguments, input=code, stderr=subprocess.DEVNULL)
    return int(re.search(r"Total Cycles: +(\d+)", report)[1]), re.search(r"- (\w+?)Unit", report)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mca", default="llvm-mca")
    parser.add_argument("--listing", action="store_true", help="print the disassembly that ran")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ran = dict(zip(KERNELS, traces(build(Path(folder))), strict=True))

    print(output("aarch64-linux-gnu-gcc", "--version").splitlines()[0])
    print(re.search(r".*version.*", output(options.mca, "--version"))[0].strip())
    for core, cpu in CORES.items():
        print(
            f"{core} is estimated with LLVM's model of the {simulate(options.mca, cpu, ['nop'])[1]}"
        )
    print("\nOne pass over 640x480; thousands of instructions, estimated cycles and bytes\n")
    print(f"| Kernel | Instructions | NEON | Commonest | {' | '.join(CORES)} | kB |")
    print("|---" * 8 + "|")
    scalar, thousands = [], FRAME_PIXELS / STRIP_PIXELS / 1000
    for name, trace in ran.items():
        code = [text for _, text in trace]
        neon = Counter(text.split()[0] for text in code if VECTOR.search(text))
        cells = [
            f"{len(code) * thousands:.0f}",
            f"{neon.total() / len(code):.0%}",
            " ".join(mnemonic for mnemonic, _ in neon.most_common(4)),
            *(f"{simulate(options.mca, cpu, code)[0] * thousands:.0f}" for cpu in CORES.values()),
            f"{KERNELS[name] * FRAME_PIXELS / 1000:.0f}",
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        if len(code) > STRIP_PIXELS and neon.total() < LEAST_NEON_SHARE * len(code):
            scalar.append(name)
    for name, trace in ran.items() if options.listing else ():
        print(f"\n{name}: times run, address, instruction")
        for (address, text), count in sorted(Counter(trace).items()):
            print(f"{count:6} {address:x}  {text}")
    if scalar:
        sys.exit(f"not vectorised: {'; '.join(scalar)}")


if __name__ == "__main__":
    main()
