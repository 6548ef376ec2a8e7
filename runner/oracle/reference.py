"""Problems and schedules as the manual defines them, in plain NumPy."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


def schedule_factor(shape: str, warmup: float, t: int, steps: int) -> float:
    """Returns what multiplies eta at step t."""
    rising = round(warmup * steps)
    if t < rising:
        return (t + 1) / rising
    u = (t - rising) / (steps - rising)
    return {
        "constant": 1.0,
        "cosine": (1 + math.cos(math.pi * u)) / 2,
        "linear": 1 - u,
        "steps": 1.0 if u < 1 / 2 else 0.1 if u < 3 / 4 else 0.01,
    }[shape]


@dataclass
class Rows:
    """Rows a with labels b. A quadratic is one row: its eigenvalues, and the b of x'Ax/2 - b'x."""

    model: str
    a: Array
    b: Array

    def batch(self, t: int, size: int) -> "Rows":
        """Returns step t's rows under cyclic sampling."""
        if self.model == "quadratic":
            return self
        chosen = (t * size + np.arange(size)) % len(self.a)
        return Rows(self.model, self.a[chosen], self.b[chosen])

    def loss(self, x: Array) -> float:
        """Returns the mean loss, without penalty."""
        if self.model == "quadratic":
            return float(x @ (self.a[0] * x / 2 - self.b))
        z = self.a @ x
        if self.model == "linear":
            return float(np.mean((z - self.b) ** 2) / 2)
        return float(np.mean((np.exp(z) if self.model == "poisson" else np.logaddexp(0, z)) - self.b * z))

    def gradients(self, x: Array) -> Array:
        """Returns each row's gradient, at one point or at a point for each row."""
        if self.model == "quadratic":
            return self.a * x - self.b
        z = np.sum(self.a * x, axis=1)
        mean = z if self.model == "linear" else np.exp(z) if self.model == "poisson" else 1 / (1 + np.exp(-z))
        return np.asarray((mean - self.b)[:, None] * self.a)

    def gradient(self, x: Array) -> Array:
        """Returns the mean gradient, without penalty."""
        return np.asarray(self.gradients(x).sum(axis=0) / len(self.a))
