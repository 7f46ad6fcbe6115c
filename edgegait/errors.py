"""Errors whose message is one line, fit to show to a user."""


class EdgegaitError(Exception):
    """The base of every error that edgegait raises on purpose."""


class InputError(EdgegaitError, ValueError):
    """A frame, picture, setting or data file that cannot be used."""


class SourceError(EdgegaitError, OSError):
    """A video, stream or camera that cannot be opened or read."""


class ModelError(EdgegaitError, ValueError):
    """A model that cannot be loaded, trained or compiled."""


class MissingExtraError(EdgegaitError, ImportError):
    """A feature whose optional dependencies are not installed."""
