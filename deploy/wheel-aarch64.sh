#!/usr/bin/env bash
# Cross-builds one wheel for 64-bit Raspberry Pi OS, Bookworm and later, on x86-64 Linux.
#
#   deploy/wheel-aarch64.sh [OUTPUT_FOLDER]      (default: dist; PYTHON and AARCH64_CC may be set)
set -euo pipefail

checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
output=$(realpath -m "${1:-$checkout/dist}")
compiler=${AARCH64_CC:-aarch64-linux-gnu-gcc}
if ! echo '#include <stdio.h>' | $compiler -E - >/dev/null 2>&1; then
    echo "no cross compiler: sudo apt install gcc-aarch64-linux-gnu libc6-dev-arm64-cross" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/tools"
export PATH=$work/tools/bin:$PATH

# A copy keeps this machine's objects out of the wheel, and the wheel's out of the checkout.
mkdir "$work/source" "$work/include"
tar -C "$checkout" --exclude='*.so' --exclude=__pycache__ -c \
    pyproject.toml setup.py MANIFEST.in README.md LICENSE edgegait native models |
    tar -C "$work/source" -x
cd "$work/source"
python -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' >../needs
pip install -q -r ../needs build "auditwheel>=6.4" patchelf

# The stable ABI is the same on both CPUs, so this machine's Python headers serve. Debian keeps
# one of them in a folder named for the CPU.
ln -s "/usr/include/$(uname -m)-linux-gnu" "$work/include/aarch64-linux-gnu"
_PYTHON_HOST_PLATFORM=linux-aarch64 SETUPTOOLS_EXT_SUFFIX=.abi3.so \
    CC=$compiler LDSHARED="$compiler -shared -s" LDFLAGS='' CPPFLAGS='' \
    CFLAGS="-march=armv8-a -mtune=cortex-a72 -DNDEBUG -fwrapv -idirafter $work/include" \
    python -m build --wheel --no-isolation --outdir "$work/plain" >"$work/log" 2>&1 ||
    { cat "$work/log" >&2; exit 1; }

# auditwheel names the wheel after the oldest C library that it runs with.
auditwheel repair --plat auto -w "$work/tagged" "$work"/plain/*.whl >"$work/log" 2>&1 ||
    { cat "$work/log" >&2; exit 1; }
wheel=$(basename "$work"/tagged/*.whl)
if ! [[ $wheel =~ manylinux_2_([0-9]+)_aarch64 ]] || ((BASH_REMATCH[1] > 36)); then
    echo "$wheel needs a newer C library than Bookworm's: build on Debian 12" >&2
    exit 1
fi
install -D -m 644 "$work/tagged/$wheel" "$output/$wheel"
echo "$output/$wheel"
