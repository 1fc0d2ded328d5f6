"""The types in which kernels are annotated."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Int = int | np.int64
Ints = NDArray[np.int64]
Records = NDArray[Any]
