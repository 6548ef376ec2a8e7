"""Compares runs under cyclic sampling with PyTorch's and optax's optimisers, in float64.

    python libraries.py FOLDER

FOLDER has the runs in export.sqlite, and each problem in NAME.npz. Prints, as JSON, each run's greatest relative
difference in a metric. Every optimiser is handed the learning rate of its current step. A run whose eta
was not typed must have the library's own defaults, for the optimiser is given none of its numbers.
"""

import json
import sqlite3
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import jax
import numpy as np
import optax
import torch

from reference import Array, Rows, schedule_factor

Objective: TypeAlias = Callable[[Array], tuple[float, Array]]  # the batch's value and gradient at a point
Step: TypeAlias = Callable[[float, Objective], Array]  # takes a step at a learning rate, and returns the iterate

jax.config.update("jax_enable_x64", True)
torch.set_num_threads(1)

NOT_PARAMETERS = {"batch", "iterations", "log_every", "evaluate_every", "sampling", "schedule", "tolerance", "warmup"}
TORCH = {"adam": "Adam", "adamw": "AdamW", "adagrad": "Adagrad", "rmsprop": "RMSprop"}


def torch_steps(method: str, start: Array, given: dict[str, float]) -> Step:
    """Makes an optimiser that has its own defaults for all that is not given."""
    make, x, options = getattr(torch.optim, TORCH[method]), torch.tensor(start), dict[str, Any](given)
    if method == "rmsprop" and "beta" in options:
        options["momentum"] = options.pop("beta")
    if method in ("adam", "adamw"):
        first, second = make([x]).defaults["betas"]
        options["betas"] = options.pop("beta", first), options.pop("beta2", second)
    optimiser = make([x], **options)

    def step(rate: float, objective: Objective) -> Array:
        optimiser.param_groups[0]["lr"] = rate
        x.grad = torch.from_numpy(objective(x.numpy())[1])
        optimiser.step()
        return np.array(x.numpy())

    return step


def optax_optimiser(method: str, rate: float, given: dict[str, float]) -> Any:  # noqa: ANN401
    """Makes an optimiser that has its own defaults for all that is not given."""
    options = dict[str, Any](given)
    if method == "prodigy" and given:
        options["betas"] = options.pop("beta"), options.pop("beta2")
    if method in ("lion", "schedule-free"):
        options = {{"beta": "b1", "beta2": "b2"}.get(name, name): value for name, value in given.items()}
    make = {
        "lion": optax.lion,
        "sps": optax.polyak_sgd,
        "momo": optax.contrib.momo,
        "prodigy": optax.contrib.prodigy,
        "schedule-free": optax.contrib.schedule_free_sgd,
    }[method]
    return make(rate, **options)


@cache
def optax_update(method: str, given: tuple[tuple[str, float], ...]) -> Any:  # noqa: ANN401
    """Compiles a step once for all the runs that share it."""

    def update(rate: float, value: float, gradient: Array, state: object, y: Array) -> tuple[object, object, object]:
        optimiser = optax.with_extra_args_support(optax_optimiser(method, rate, dict(given)))
        move, state = optimiser.update(gradient, state, y, value=value)
        y = optax.apply_updates(y, move)
        return optax.contrib.schedule_free_eval_params(state, y) if method == "schedule-free" else y, y, state

    return jax.jit(update)


def optax_steps(method: str, start: Array, given: dict[str, float]) -> Step:
    update, y = optax_update(method, tuple(given.items())), start
    state = optax_optimiser(method, 1.0, given).init(start)

    def step(rate: float, objective: Objective) -> Array:
        nonlocal y, state
        value, gradient = objective(y)
        x, after, state = update(rate, value, gradient, state, y)
        y = np.asarray(after)
        return np.asarray(x)

    return step


def averaged_sgd_steps(start: Array) -> Step:
    """Is schedule-free at beta = 0, where optax divides by zero: the weighted mean of PyTorch's SGD."""
    z, weights, iterates = torch.tensor(start), [0.0], [start]
    optimiser = torch.optim.SGD([z])

    def step(rate: float, objective: Objective) -> Array:
        optimiser.param_groups[0]["lr"] = rate
        z.grad = torch.from_numpy(objective(z.numpy())[1])
        optimiser.step()
        weights.append(max(weights[-1], rate**2))
        iterates.append(z.numpy().copy())
        return np.asarray(np.average(iterates, axis=0, weights=weights))

    return step


def compare(run: sqlite3.Row, ours: Array, problem: dict[str, Any]) -> float:
    """Returns the greatest relative difference from our batch loss, squared distance and objective."""
    settings, rows, l2 = json.loads(run["settings"]), Rows(str(problem["model"]), problem["X"], problem["y"]), run["l2"]
    given = {}
    if run["typed_eta"] is not None:
        given = {name: value for name, value in settings.items() if name not in NOT_PARAMETERS}
        given |= {} if run["beta"] is None else {"beta": run["beta"]}
    if run["method"] == "schedule-free" and run["beta"] == 0:
        step = averaged_sgd_steps(problem["start"])
    else:
        step = (torch_steps if run["method"] in TORCH else optax_steps)(run["method"], problem["start"], given)
    losses = []

    def objective(t: int, x: Array) -> tuple[float, Array]:
        batch = rows.batch(t, run["batch"])
        losses.append(batch.loss(x))
        return losses[-1] + l2 / 2 * float(x @ x), batch.gradient(x) + l2 * x

    theirs, steps = [], settings["iterations"]
    for t in range(len(ours)):
        factor = schedule_factor(settings.get("schedule", "constant"), settings.get("warmup", 0), t, steps)
        x = step(run["eta"] * factor, partial(objective, t))
        theirs.append([losses[t], np.sum((x - problem["optimum"]) ** 2), rows.loss(x) + l2 / 2 * (x @ x)])
    if len(ours) < steps:
        return sys.float_info.max
    if run["method"] == "prodigy" and np.isnan(theirs[0][1]):
        # optax divides 0 by 0 if the first gradient is zero, so there is nothing to compare with.
        return 0.0 if np.isfinite(ours).all() else sys.float_info.max
    # A batch's loss can be 0, so it is measured against its mean size.
    sizes = np.abs(theirs)
    sizes[:, 0] = np.maximum(sizes[:, 0], sizes[:, 0].mean())
    return float(np.nan_to_num(np.max(np.abs(ours - theirs) / sizes), nan=sys.float_info.max))


def main(folder: Path) -> None:
    database = sqlite3.connect(folder / "export.sqlite")
    database.row_factory = sqlite3.Row
    problems = {path.stem: dict(np.load(path)) for path in folder.glob("*.npz")}
    differences = {}
    for run in database.execute("SELECT runs.*, l2 FROM runs JOIN problems ON problems.id = problem_id").fetchall():
        name = "{method} on {problem} at eta = {eta}, beta = {beta}, {settings}".format_map(run)
        ours = database.execute(
            "SELECT batch_loss, squared_distance, objective FROM iterates WHERE run_id = ? AND iteration > 0"
            " ORDER BY iteration",
            [run["id"]],
        )
        differences[name] = compare(run, np.array([list(row) for row in ours], float), problems[run["problem"]])
    json.dump(differences, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
