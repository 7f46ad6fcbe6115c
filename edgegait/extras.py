"""Optional dependencies."""

from importlib.util import find_spec

from edgegait.errors import MissingExtraError


def require(extra: str, *modules: str) -> None:
    """Name the install command for `extra` if one of its top-level `modules` is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise MissingExtraError(
                f'{module} is not installed: run pip install ".[{extra}]" in the edgegait checkout'
            )
