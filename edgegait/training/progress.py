"""How long work tells its caller where it stands."""

from collections.abc import Callable

# progress(what is being done, how much of it is done, of how much)
Progress = Callable[[str, int, int | None], None]


def no_progress(caption: str, done: int, total: int | None) -> None:
    pass
