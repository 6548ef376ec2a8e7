"""Runs Huber problems in tracker, and prints as JSON how far its optima and steps are from Clarabel's and PyTorch's.

Run it in an empty folder, with tracker on PATH.
"""

import json
import warnings
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import torch
from networks import apart, query, tracker
from torch.nn import functional

STEPS, BETA, ROWS = 6, 0.5, 60
PROBLEMS = {
    "plain": 'data = "dense"',
    "ridge": 'data = "dense"\nl2 = 0.01\nintercept = true\nscale = "columns"',
    "lasso": 'data = "dense"\nl1 = 0.05\nintercept = true',
    "sparse": 'data = "sparse"\nl2 = 0.001\nintercept = true',
    "sparse-lasso": 'data = "sparse"\nl1 = 0.003',
    "fused": 'data = "dense"\nfused = 0.1\nl1 = 0.01\ngraph = "chain"\nintercept = true',
    "sparse-fused": 'data = "sparse"\nfused = 0.003\ngraph = "chain"',
}
SWEEPS = f"""
[[sweep]]
methods = "sgdm"
problems = ["plain", "ridge", "lasso", "sparse", "sparse-lasso"]
eta = 0.3
beta = {BETA}
batch = [1, 5]

[[sweep]]
methods = ["sppa", "sppam"]
problems = ["ridge", "lasso", "sparse"]
eta = [0.3, 30]
beta = {BETA}
batch = [1, 4]
implicit = ["averaged", "joint"]
"""


def write_data(name: str, features: int, density: float, random: np.random.Generator) -> None:
    """Writes a LIBSVM file whose labels have outliers."""
    a = random.standard_normal((ROWS, features)) * (random.random((ROWS, features)) < density)
    a[np.arange(features) % ROWS, np.arange(features)] = 1  # an unused column would be left out
    labels = 2 + a @ random.standard_normal(features) + random.standard_cauchy(ROWS)
    lines = [
        " ".join([str(label), *(f"{j + 1}:{value}" for j, value in enumerate(row) if value)])
        for label, row in zip(labels, a, strict=True)
    ]
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def objective(p: Any, x: Any, rows: Any) -> Any:
    """Returns the mean loss of the rows plus the penalties. CVXPY's Huber function is twice ours."""
    moved = x - p["start"]
    total = cp.sum(cp.huber(p["X"][rows] @ x - p["y"][rows])) / (2 * len(rows))
    total += float(p["l2"]) / 2 * cp.sum_squares(moved) + float(p["l1"]) * cp.norm1(moved)
    if "fused" in p:
        total += float(p["fused"]) * cp.norm1(x[p["edges_from"]] - x[p["edges_to"]])
    return total


def minimiser(p: Any, rows: Any, centre: Any, eta: float) -> Any:
    """Returns the proximal point, which for an infinite eta is the optimum."""
    x = cp.Variable(len(centre))
    goal = cp.Minimize(objective(p, x, rows) + cp.sum_squares(x - centre) / (2 * eta))
    cp.Problem(goal).solve(cp.CLARABEL, tol_gap_abs=1e-14, tol_gap_rel=1e-14, tol_feas=1e-14)
    return x.value


def explicit_step(p: Any, rows: Any, x: Any, v: Any, eta: float) -> Any:
    weights = torch.tensor(x, requires_grad=True)
    loss = functional.huber_loss(torch.tensor(p["X"][rows]) @ weights, torch.tensor(p["y"][rows]))
    gradient = torch.autograd.grad(loss, weights)[0].numpy() + p["l2"] * (x - p["start"])
    moved = v - eta * gradient - p["start"]
    return p["start"] + np.sign(moved) * np.maximum(np.abs(moved) - eta * p["l1"], 0)


def last_iterate(p: Any, run: dict[str, Any]) -> Any:
    x = before = p["start"]
    for step in range(STEPS):
        rows = np.arange(step * run["batch"], (step + 1) * run["batch"])
        v = x if run["method"] == "sppa" else x + BETA * (x - before)
        before = x
        if run["method"] == "sgdm":
            x = explicit_step(p, rows, x, v, run["eta"])
        elif json.loads(run["settings"]).get("implicit") == "joint":
            x = minimiser(p, rows, v, run["eta"])
        else:
            x = np.mean([minimiser(p, [row], v, run["eta"]) for row in rows], axis=0)
    return x


def main() -> None:
    warnings.simplefilter("ignore")  # Clarabel seldom reaches all those digits
    random = np.random.default_rng(0)
    write_data("dense", 6, 1, random)
    write_data("sparse", 80, 0.04, random)
    grid = f'iterations = {STEPS}\nsampling = "cyclic"\nconfirm = 0\n'
    for name, keys in PROBLEMS.items():
        grid += f'[[problem]]\nname = "{name}"\nmodel = "huber"\n{keys}\n'
    grid += SWEEPS + '[[sweep]]\nmethods = "sadmm"\nproblems = ["fused", "sparse-fused"]\n'
    Path("grid.toml").write_text(grid, encoding="utf-8")
    tracker("run", "grid.toml")

    problems = {}
    found: dict[str, dict[str, float]] = {"optimum": {}, "explicit": {}, "implicit": {}}
    for stored in query("SELECT * FROM problems"):
        name = stored["name"]
        tracker("export", f"{name}.npz", "--problem", name)
        p = problems[name] = dict(np.load(f"{name}.npz"))
        assert stored["certified"], name
        rows = np.arange(ROWS)
        points = [p["optimum"], minimiser(p, rows, p["start"], np.inf)]
        found["optimum"][name] = max(apart(stored["optimal_objective"], objective(p, x, rows).value) for x in points)

    for run in query("SELECT * FROM runs WHERE method != 'sadmm'"):
        tracker("replay", str(run["id"]), "--weights", "last.npz", "--force")
        kind = "explicit" if run["method"] == "sgdm" else "implicit"
        found[kind][f"run {run['id']}"] = apart(np.load("last.npz")["x"], last_iterate(problems[run["problem"]], run))
    print(json.dumps(found))


if __name__ == "__main__":
    main()
