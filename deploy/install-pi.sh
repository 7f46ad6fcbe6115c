#!/usr/bin/env bash
# Sets up 64-bit Raspberry Pi OS, Bookworm or Trixie, from a wheel. Run it again to upgrade.
set -euo pipefail

usage="usage: sudo $0 [--service] edgegait-VERSION-aarch64.whl"
here=$(dirname "$(readlink -f "$0")")
prefix=/opt/edgegait

fail() { echo "install-pi: $*" >&2; exit 1; }

service=false wheel=
for argument in "$@"; do
    case $argument in
        --service) service=true ;;
        -h | --help) echo "$usage"; exit ;;
        *.whl) [ -z "$wheel" ] || fail "name one wheel, not several"; wheel=$argument ;;
        *) fail "$usage" ;;
    esac
done
[ -n "$wheel" ] || fail "$usage"
[ -f "$wheel" ] || fail "$wheel: no such file"
case $(dpkg --print-architecture):$wheel in
    arm64:*aarch64.whl | amd64:*x86_64.whl) ;;
    armhf:*) fail "this system is 32-bit: install the 64-bit Raspberry Pi OS" ;;
    *) fail "$wheel is for another CPU: for a Pi, build one with make wheel-aarch64" ;;
esac
/usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "edgegait needs Python 3.11: install Bookworm or Trixie"
[ "$(id -u)" = 0 ] || fail "run this with sudo"
umask 022

apt-get update -q
packages=(python3-venv python3-numpy)
if apt-cache show python3-picamera2 >/dev/null 2>&1; then
    packages+=(python3-picamera2)
else
    echo "install-pi: apt has no picamera2 here; USB cameras, streams and files will work" >&2
fi
apt-get install -qy --no-install-recommends "${packages[@]}"

# apt's picamera2 imports only with apt's NumPy, so pip may not put another in front of it.
numpy=$(/usr/bin/python3 -I -c 'import numpy; print(numpy.__version__)')
/usr/bin/python3 -m venv --system-site-packages $prefix
install=("$prefix/bin/python" -m pip install --only-binary=:all:)
"${install[@]}" "$(readlink -f "$wheel")[pi,mqtt,web]" "numpy==$numpy"
"${install[@]}" --quiet --force-reinstall --no-deps "$wheel" # a new build may keep its version
ln -sf $prefix/bin/edgegait /usr/local/bin/edgegait

install -D -m 644 "$here/edgegait.service" /etc/systemd/system/edgegait.service
[ -e /etc/edgegait/edgegait.env ] || install -D -m 600 "$here/edgegait.env" /etc/edgegait/edgegait.env
edgegait doctor

if [ -d /run/systemd/system ]; then
    systemctl daemon-reload
    systemctl try-restart edgegait
fi
if $service; then
    systemctl enable --now edgegait
    echo "edgegait is running. Its settings are in /etc/edgegait/edgegait.env"
else
    echo "Installed. Try: edgegait run picamera --web"
fi
