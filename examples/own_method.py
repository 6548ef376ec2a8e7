"""Sweeps a method written in NumPy over η and β, and logs it beside tracker's own methods.

    tracker export problem.npz
    tracker serve --ingest           # prints two variables: export them where this script runs
    python own_method.py problem.npz

The method here is quasi-hyperbolic momentum. Put yours in `iterates`. The problem must have a
matrix X, which a quadratic and very large sparse data lack.
"""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import mlflow
import numpy as np
from mlflow.entities import Metric
from numpy.typing import NDArray

Array = NDArray[np.float64]

ETAS = [0.01, 0.1, 1, 10, 100]
BETAS = [0, 0.3, 0.6, 0.9]
SEEDS = [1, 2]
BATCH = 10
ITERATIONS = 500
LOG_EVERY = 5


@dataclass
class Problem:
    """F(x) = mean loss + (l2/2)·‖x − start‖² + l1·‖x − start‖₁, on the data as tracker prepared it."""

    name: str
    model: str
    rows: Array
    labels: Array
    start: Array  # zero, but for an intercept's best constant prediction
    l2: float
    l1: float

    @classmethod
    def load(cls, path: str) -> "Problem":
        with np.load(path) as file:
            if "fused" in file or str(file["model"]) == "softmax":
                raise SystemExit(f"{path}: this example has no fused penalty and no softmax")
            name, model = str(file["problem"]), str(file["model"])
            return cls(name, model, file["X"], file["y"], file["start"], float(file["l2"]), float(file["l1"]))

    def link(self, z: Array) -> Array:
        if self.model == "logistic":
            return 1 / (1 + np.exp(-z))
        return np.exp(z) if self.model == "poisson" else z

    def losses(self, z: Array) -> Array:
        if self.model == "linear":
            return (z - self.labels) ** 2 / 2
        return (np.logaddexp(0, z) if self.model == "logistic" else np.exp(z)) - self.labels * z

    def objective(self, x: Array) -> float:
        moved = x - self.start
        penalty = self.l2 / 2 * (moved @ moved) + self.l1 * np.abs(moved).sum()
        return float(self.losses(self.rows @ x).mean() + penalty)

    def gradient(self, x: Array, batch: NDArray[np.int64]) -> Array:
        rows = self.rows[batch]
        slopes = self.link(rows @ x) - self.labels[batch]
        moved = x - self.start
        return slopes @ rows / len(batch) + self.l2 * moved + self.l1 * np.sign(moved)


def iterates(problem: Problem, eta: float, beta: float, seed: int) -> Iterator[Array]:
    """Yields x₀, x₁, …, from where the built-in methods start."""
    nu = 0.7
    random = np.random.default_rng(seed)
    x, average = problem.start, np.zeros_like(problem.start)
    while True:
        yield x
        gradient = problem.gradient(x, random.integers(len(problem.labels), size=BATCH))
        average = beta * average + (1 - beta) * gradient
        x = x - eta * (nu * average + (1 - nu) * gradient)


def log_run(problem: Problem, eta: float, beta: float, seed: int) -> None:
    with mlflow.start_run() as run:
        mlflow.log_params(
            {"problem": problem.name, "method": "qhm", "lr": eta, "momentum": beta, "seed": seed, "batch_size": BATCH}
        )
        curve = []
        for step, x in zip(range(ITERATIONS + 1), iterates(problem, eta, beta, seed), strict=False):
            if step % LOG_EVERY == 0:
                objective = problem.objective(x)
                curve.append(Metric("objective", objective, run.info.start_time, step))
                if not np.isfinite(objective):
                    break
        # mlflow.log_metric at each step works too, at the cost of a request each.
        mlflow.MlflowClient().log_batch(run.info.run_id, curve)


def main(path: str) -> None:
    problem = Problem.load(path)
    mlflow.set_experiment("own-method")
    with np.errstate(over="ignore", invalid="ignore"):  # a run that diverges is a result
        for eta, beta, seed in itertools.product(ETAS, BETAS, SEEDS):
            log_run(problem, eta, beta, seed)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
