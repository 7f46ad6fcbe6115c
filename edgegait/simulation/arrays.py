"""The array type of the simulator's geometry."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
