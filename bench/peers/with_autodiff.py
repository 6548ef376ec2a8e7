"""Times JAX on a softmax grid, with or without hidden layers, in float64 unless JAX_ENABLE_X64=0.

    python bench/peers/with_autodiff.py DATA GRID.toml

Prints a JSON line per method and way of using the cores: scan over the steps and vmap over the grid, on one device
or on one for each core. As in optimisers.py, the time leaves out compiling, reading and storing.
"""

import json
import sys
import time
import tomllib
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

# isort: off
from optimisers import axis  # which gives JAX a device for each core, and float64

import jax
import jax.numpy as jnp
import numpy as np

Tree: TypeAlias = Any  # a list of each layer's arrays
State: TypeAlias = tuple[Tree, Tree, Tree]  # the iterate and two running means
Progress: TypeAlias = tuple[State, jax.Array]  # with the number of steps taken
Series: TypeAlias = tuple[jax.Array, jax.Array]  # objectives and batch losses
Run: TypeAlias = Callable[[jax.Array, jax.Array], Series]  # of η and β
Objective: TypeAlias = Callable[[Tree, jax.Array, jax.Array], jax.Array]

each = jax.tree.map


def sgdm(state: State, g: Tree, t: jax.Array, eta: jax.Array, beta: jax.Array) -> State:
    x, m, q = state
    m = each(lambda m, g: beta * m + g, m, g)
    return each(lambda x, m: x - eta * m, x, m), m, q


def adamw(state: State, g: Tree, t: jax.Array, eta: jax.Array, beta: jax.Array) -> State:
    x, m, q = state
    m = each(lambda m, g: beta * m + (1 - beta) * g, m, g)
    q = each(lambda q, g: 0.999 * q + 0.001 * g * g, q, g)
    size, fade = eta / (1 - beta ** (t + 1)), 1 / (1 - 0.999 ** (t + 1))
    return each(lambda x, m, q: (1 - 0.01 * eta) * x - size * m / (jnp.sqrt(q * fade) + 1e-8), x, m, q), m, q


RULES = {"sgdm": sgdm, "adamw": adamw}


def model(problem: dict[str, Any], features: int, classes: int) -> tuple[Tree, Objective]:
    """Returns the start, and the objective on some rows."""
    random, hidden = np.random.default_rng(0), problem.get("hidden", [])
    activation = jax.nn.relu if problem.get("activation") == "relu" else jnp.tanh
    start = [[np.zeros((features, classes))]]
    if hidden:
        start = [
            [random.uniform(-1, 1, shape) / inputs**0.5 for shape in ((inputs, outputs), (outputs,))]
            for inputs, outputs in pairwise([features, *hidden, classes])
        ]

    def objective(x: Tree, a: jax.Array, b: jax.Array) -> jax.Array:
        for i, (weights, *biases) in enumerate(x):
            a = sum(biases, (activation(a) if i else a) @ weights)
        loss = jax.nn.logsumexp(a, 1) - (a * jax.nn.one_hot(b, classes)).sum(1)
        value: jax.Array = loss.mean() + problem["l2"] / 2 * sum(jnp.vdot(v, v) for v in jax.tree.leaves(x))
        return value

    return each(jnp.asarray, start), objective


def one_run(method: str, start: Tree, objective: Objective, a: jax.Array, b: jax.Array, rows: jax.Array) -> Run:
    def run(eta: jax.Array, beta: jax.Array) -> Series:
        def step(at: Progress, i: jax.Array) -> tuple[Progress, jax.Array]:
            state, t = at
            loss, g = jax.value_and_grad(objective)(state[0], a[i], b[i])
            return (RULES[method](state, g, t, eta, beta), t + 1), loss

        def logged(at: Progress, i: jax.Array) -> tuple[Progress, jax.Array]:
            at, losses = jax.lax.scan(step, at, i)
            return at, losses[-1]

        def evaluated(at: Progress, i: jax.Array) -> tuple[Progress, Series]:
            at, losses = jax.lax.scan(logged, at, i)
            return at, (objective(at[0][0], a, b), losses)

        zeros = each(jnp.zeros_like, start)
        objectives, losses = jax.lax.scan(evaluated, ((start, zeros, zeros), jnp.zeros(())), rows)[1]
        return objectives, losses

    return run


def main(data: Path, path: Path) -> None:
    grid = tomllib.loads(path.read_text())
    (problem,), (sweep,) = grid["problem"], grid["sweep"]
    file = np.load(data / problem["data"])
    a, b = file["X"].astype(float), file["y"].astype(int)
    if problem.get("scale") == "rows":
        a /= np.linalg.norm(a, axis=1, keepdims=True)
    start, objective = model(problem, a.shape[1], b.max() + 1)
    steps, evaluate_every, log_every = grid["iterations"], grid["evaluate_every"], grid["log_every"]
    shape = (steps // evaluate_every, evaluate_every // log_every, log_every, sweep.get("batch", 1))
    rows = np.random.default_rng(1).integers(len(b), size=shape)
    eta, beta = (jnp.asarray(v.ravel()) for v in np.meshgrid(axis(sweep["eta"]), axis(sweep["beta"])))
    spreads: dict[str, Any] = {"jax-one-device": (jax.jit, (-1,))}
    if len(eta) % jax.device_count() == 0:
        spreads["jax"] = jax.pmap, (jax.device_count(), -1)
    for method in sweep["methods"]:
        run = jax.vmap(one_run(method, start, objective, jnp.asarray(a), jnp.asarray(b), jnp.asarray(rows)))
        for peer, (spread, layout) in spreads.items():
            settings = eta.reshape(layout), beta.reshape(layout)
            compiled = spread(run).lower(*settings).compile()
            began = time.perf_counter()
            objectives = np.asarray(jax.block_until_ready(compiled(*settings))[0])[..., -1]
            seconds = time.perf_counter() - began
            line = {
                "method": method,
                "peer": peer,
                "seconds": round(seconds, 3),
                "iterates_per_second": round(len(eta) * steps / seconds),
                "best_objective": float(np.nanmin(objectives)),
            }
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
