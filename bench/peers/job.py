"""What a peer is asked to compute."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = Any  # an array, a SciPy CSR matrix or, inside Numba, that matrix's three arrays
Run: TypeAlias = Callable[[], Array]  # compiled already; returns each run's last objective


class Job(NamedTuple):
    """One method's runs on the rows a and labels b. Run i has eta[i] and beta[i]."""

    method: str
    a: Matrix
    b: Array
    logistic: bool
    l2: float
    eta: Array
    beta: Array
    batch: int
    steps: int
    log_every: int
    evaluate_every: int
