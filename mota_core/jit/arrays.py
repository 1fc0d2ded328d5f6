"""The types of arrays and their entries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Int = int | np.int64
Ints = NDArray[np.int64]
Records = NDArray[Any]
Flags = NDArray[np.bool_]
