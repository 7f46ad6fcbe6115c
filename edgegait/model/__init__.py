"""Models: opening, scoring, storing and compiling them.

`compiled` scores with NumPy alone. `boosters`, `c_source` and `compiler` need the `train` extra.
"""

from edgegait.model.compiled import Model

__all__ = ["Model"]
