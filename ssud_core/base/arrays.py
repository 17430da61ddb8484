"""The types of scores, attention and labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Labels = NDArray[np.str_]
"""The relation that each arc would have: [dependent, head]."""
