"""Runs the lines of rules as they are, with NumPy's functions under the same names.

Reads problems and runs as JSON on standard input, and prints each run's readings as JSON.
"""

import json
import sys
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from reference import Array, Rows, schedule_factor


class Names(dict[str, Any]):
    """What a rule can read. A name that has not been set is 0."""

    def __missing__(self, name: str) -> float:
        return 0.0


class Run:
    """One rule at one setting."""

    def __init__(self, problem: dict[str, Any], rows: Rows, run: dict[str, Any]) -> None:
        self.rule, self.options, self.steps = run["Rule"], run["Options"], run["Steps"]
        self.eta, self.l1, self.l2 = run["Lane"]["Eta"], problem["L1"], problem["L2"]
        self.rows = self.batch = rows
        self.size = len(rows.a) if self.rule["FullBatch"] or rows.model == "quadratic" else self.options["Batch"]
        self.t = self.work = self.epoch_end = 0
        self.points: list[tuple[Array, bool, bool]] = []  # those that the block has read, and how
        self.code = {key: compile(self.rule[key], key, "exec") for key in ("Start", "EpochStart", "Step", "EpochEnd")}
        self.names = Names(self.rule["Parameters"], **self.functions())
        self.names.update(x=np.zeros(rows.a.shape[1]), beta=run["Lane"]["Beta"], steps=self.steps, pi=np.pi)
        self.names.update(n=len(rows.a), b=self.size, l1=self.l1, l2=self.l2, L=run["L"], mu=run["Mu"])

    def functions(self) -> dict[str, Callable[..., Any]]:
        named: dict[str, Callable[..., Any]] = {
            name: partial(getattr(np, name), dtype=float) for name in "abs sign sqrt exp log cos floor ceil".split()
        }
        named |= {
            "where": lambda c, a, b: np.asarray(np.where(c, a, b), float)[()],
            "min": lambda *values: reduce(np.minimum, values, np.inf),
            "max": lambda *values: reduce(np.maximum, values, -np.inf),
            "dot": lambda u, v: np.dot(self.vector(u), self.vector(v)),
            "norm": lambda v: np.linalg.norm(self.vector(v)),
            "sum": lambda v: np.sum(self.vector(v)),
            "shrink": self.shrink,
            "prox": self.prox,
            "proximal": self.proximal,
            "data_loss": lambda u: self.batch.loss(self.read(u)),
            "loss": lambda u: self.batch.loss(self.read(u)) + self.l2 / 2 * (u @ u),
        }
        gradients: dict[str, Callable[..., Array]] = {
            "": lambda u: self.batch.gradient(self.read(u)),
            "full_": lambda u: self.rows.gradient(self.read(u, full=True)),
            "reduced_": lambda u, w: self.batch.gradient(self.read(u)) - self.batch.gradient(w) + self.at_snapshot,
            "table_": self.table_gradient,
        }
        for kind, gradient in gradients.items():
            named[kind + "data_gradient"], named[kind + "gradient"] = gradient, partial(self.with_l2, gradient)
        return named

    def with_l2(self, gradient: Callable[..., Array], u: Array, *snapshot: Array) -> Array:
        return np.asarray(gradient(u, *snapshot) + self.l2 * u)

    def vector(self, v: Array | float) -> Array:
        """Spreads a state vector that has only been set to a number."""
        return np.broadcast_to(v, self.rows.a.shape[1])

    def read(self, u: Array, full: bool = False, implicit: bool = False) -> Array:
        """Charges a point's rows, once in a block."""
        rows = len(self.rows.a) if full else self.size
        if not any(point is u and kind == [full, implicit] for point, *kind in self.points):
            self.points.append((u, full, implicit))
            self.work += rows
        return u

    def shrink(self, v: Array, t: Array | float) -> Array:
        return np.asarray(np.sign(v) * np.maximum(np.abs(v) - t * self.l1, 0))

    def prox(self, v: Array, t: Array | float) -> Array:
        return np.asarray(self.shrink(v, t) / (1 + t * self.l2))

    def proximal(self, v: Array, h: float) -> Array:
        """Minimises F(y) + |y - v|^2/2h by proximal gradient steps, for the whole batch or for each row."""
        self.read(v, implicit=True)
        joint = self.options["Joint"] or self.rule["FullBatch"]
        gradient = self.batch.gradient if joint else self.batch.gradients
        y = v
        for _ in range(1000):
            y, before = self.prox((y + v - h * gradient(y)) / 2, h / 2), y
            if np.max(np.abs(y - before)) <= 1e-15 * (1 + np.max(np.abs(y))):
                return np.asarray(np.atleast_2d(y).mean(axis=0))
        raise ArithmeticError("the implicit step did not converge")

    def table_gradient(self, u: Array) -> Array:
        chosen = (self.t * self.size + np.arange(self.size)) % len(self.table)
        fresh = self.batch.gradients(self.read(u))
        gradient = (fresh - self.table[chosen]).mean(axis=0) + self.table.mean(axis=0)
        self.table[chosen] = fresh
        return np.asarray(gradient)

    def block(self, key: str) -> None:
        self.points = []
        self.names["x"] = self.names["x"].copy()  # so that no other name is the same point
        exec(self.code[key], {}, self.names)

    def next_epoch(self) -> None:
        if self.t > 0:
            self.block("EpochEnd")
            self.names["epoch_number"] += 1
        length = int(np.ceil(eval(self.rule["EpochLength"] or "steps", {}, self.names)))
        self.names["epoch_length"], self.epoch_end = length, self.t + length
        if self.t == 0:
            self.block("Start")
        if self.t == 0 and "table_" in self.rule["Step"]:
            self.table: Array = self.rows.gradients(self.read(self.names["x"], full=True))
        self.block("EpochStart")
        if "reduced_" in self.rule["Step"]:
            self.at_snapshot: Array = self.rows.gradient(self.read(self.names["w"], full=True))

    def reading(self, iteration: int) -> dict[str, Any]:
        """Goes on to an iteration."""
        shape, warmup = self.options["Schedule"]["Shape"] or "constant", self.options["Schedule"]["Warmup"]
        while self.t < iteration:
            self.names.update(t=self.t, eta=self.eta * schedule_factor(shape, warmup, self.t, self.steps))
            if self.t == self.epoch_end:
                self.next_epoch()
            self.batch = self.rows.batch(self.t, self.size)
            self.block("Step")
            self.t += 1
        logged = [float(self.names[name]) for name in self.rule["Log"] or []]
        return {"Iteration": self.t, "Work": self.work, "X": self.names["x"].tolist(), "Logged": logged}


def main() -> None:
    given = json.load(sys.stdin)
    rows = [Rows(p["Model"], np.array(p["A"], float), np.array(p["B"], float)) for p in given["Problems"]]
    readings = []
    for setting in given["Runs"]:
        run = Run(given["Problems"][setting["Problem"]], rows[setting["Problem"]], setting)
        readings.append([run.reading(iteration) for iteration in setting["Iterations"]])
    json.dump(readings, sys.stdout, allow_nan=False)


if __name__ == "__main__":
    main()
