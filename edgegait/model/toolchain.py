"""Whether this install can compile a model, and what to do if it cannot."""

import platform
import shlex
from importlib.util import find_spec
from pathlib import Path

from edgegait.errors import ModelError


def require_tools(name: str) -> None:
    """Refuse, with the remedy, unless the model called `name` can be compiled here."""
    if all(find_spec(module) for module in ("xgboost", "treelite", "tl2cgen")):
        return
    machine = platform.machine()
    output = shlex.quote(f"{Path(name).stem}.so")
    elsewhere = (
        'on an x86-64 machine with pip install ".[train,cross]", run edgegait compile '
        f"{shlex.quote(name)} --target {machine} -o {output}, and use that file"
    )
    if machine == "aarch64":
        raise ModelError(
            f"{name} cannot be compiled on aarch64, where no extra brings TL2cgen: {elsewhere}"
        )
    raise ModelError(
        f'{name} must be compiled: run pip install ".[train]" in the edgegait checkout, '
        f"or {elsewhere}"
    )
